import { attempt, isSetback } from '../../eval/attempt.js';
import { Encoder, encodeText } from '../../eval/encode.js';
import { settle } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import { OMIT } from '../../plugins/omit.js';
import type { Value } from '../../python/values.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { requestText } from '../extra-variables.js';
import { hostScopes, selectHosts, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { type Answer, AnswerWriter, toJson } from '../protocol/response-body.js';
import { setbackFields } from './vars.js';

function outcomeJson(template: Value, index: number, scope: Scope, encoder: Encoder): string {
  const outcome = attempt(scope.place.inputs, () => {
    const value = settle(scope.bind(template, `template ${index}`));
    return value === OMIT ? '{"omitted":true}' : `{"value":${encoder.encode(value)}}`;
  });
  return isSetback(outcome) ? toJson(setbackFields(outcome)) : outcome;
}

export async function renderTemplates(call: Call<'render'>, backend: Backend): Promise<Answer> {
  const { request } = call;
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((estate) => selectHosts(estate, request));
  return compilation.compute((open) => {
    const estate = open();
    const scopeOf = hostScopes(estate, request);
    const templates = request.templates.map((text) => requestText(text));
    const encoder = new Encoder(estate.inputs.reveal);
    const writer = new AnswerWriter('{"hosts":{');
    for (const host of withProgress(selectHosts(estate, request), backend)) {
      const scope = scopeOf(host);
      const outcomes = templates.map((template, index) => outcomeJson(template, index, scope, encoder));
      writer.member(`${encodeText(host.name)}:[${outcomes.join(',')}]`);
    }
    return writer.finish('}', compilation.trailer());
  });
}
