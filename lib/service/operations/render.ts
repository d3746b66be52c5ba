import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt } from '../../eval/attempt.js';
import { Encoder, encodeText } from '../../eval/encode.js';
import { finalize } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import { deferralOf } from '../../eval/unknown/deferral.js';
import { OMIT } from '../../formats/omit.js';
import type { Value } from '../../python/values.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { requestText } from '../extra-variables.js';
import { hostScopes, selectHosts, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { type ResponseBody, ResponseWriter, toJson } from '../protocol/response-body.js';
import { setbackFields } from './vars.js';

function outcomeJson(template: Value, index: number, scope: Scope, encoder: Encoder): string {
  const { session } = scope.place;
  const slot = scope.bind(template, `template ${index}`);
  const outcome = attempt(session, () => finalize(slot));
  if (outcome instanceof UnknownValue) {
    const { needs, preview } = deferralOf(outcome, () => slot, 'template', session);
    const shown = preview === undefined ? undefined : encoder.attempt(preview);
    return `{"deferred":${toJson(needs, session.reveal)}${typeof shown === 'string' ? `,"preview":${shown}` : ''}}`;
  }
  if (outcome === OMIT) return '{"omitted":true}';
  const json = outcome instanceof VarforgeError ? outcome : encoder.attempt(outcome);
  return typeof json === 'string' ? `{"value":${json}}` : toJson(setbackFields(json));
}

export async function renderTemplates(call: Call<'render'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((fleet) => selectHosts(fleet, request));
  return compilation.compute((open) => {
    const fleet = open();
    const scopeOf = hostScopes(fleet, request);
    const templates = request.templates.map((text) => requestText(text));
    const encoder = new Encoder(fleet.session.reveal);
    const writer = new ResponseWriter('{"hosts":{');
    for (const host of withProgress(selectHosts(fleet, request), backend)) {
      const scope = scopeOf(host);
      const outcomes = templates.map((template, index) => outcomeJson(template, index, scope, encoder));
      writer.member(`${encodeText(host.name)}:[${outcomes.join(',')}]`);
    }
    return writer.finish('}', compilation.trailer());
  });
}
