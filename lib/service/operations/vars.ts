import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback, type Setback } from '../../eval/attempt.js';
import { Encoder, encodeText } from '../../eval/encode.js';
import { asSecret, finalize, holdsSecret } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import { variableDeferral } from '../../eval/unknown/deferral.js';
import { delegateHost, delegateName, originalNameTier } from '../../hosts/delegation.js';
import type { Fleet } from '../../hosts/fleet.js';
import { type HostClass, HostClasses } from '../../hosts/host-class.js';
import { variableOutcome } from '../../hosts/host-variables.js';
import type { Value } from '../../python/values.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { requestText } from '../extra-variables.js';
import { hostScopes, type ScopeOf, selectHosts, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { type ResponseBody, ResponseWriter, toJson } from '../protocol/response-body.js';

export function setbackFields(setback: Setback): object {
  return setback instanceof UnknownValue ? { deferred: setback.needs } : { error: setback.toDiagnostic() };
}

/** One variable to evaluate, after the JSON of those before it that are the same for all hosts of a host class. */
interface Part {
  readonly before: string;
  /** Absent at the end. */
  readonly name: string | undefined;
  readonly key: string;
}

/** Writes the members of one host's entry. */
class VariablesWriter {
  readonly #encoder: Encoder;
  readonly #hostClasses: HostClasses;
  readonly #parts = new WeakMap<HostClass, readonly Part[]>();

  constructor(
    private readonly fleet: Fleet,
    private readonly scopeOf: ScopeOf,
    names: readonly string[] | undefined,
  ) {
    this.#encoder = new Encoder(fleet.session.reveal);
    this.#hostClasses = new HostClasses(fleet, names?.length ? [...new Set(names)] : undefined);
  }

  variables(scope: Scope): string {
    const hostClass = this.#hostClasses.of(scope);
    const known = this.#parts.get(hostClass);
    const parts = known ?? this.#partsOf(hostClass);
    // What is common is known only after the first host.
    if (!known && hostClass.hostCount > 1) this.#parts.set(hostClass, parts);
    let members = '';
    let [errors, deferred] = ['', ''];
    let previews = '';
    for (const { before, name, key } of parts) {
      members += before;
      const outcome =
        name === undefined ? undefined : known ? variableOutcome(scope, name) : hostClass.outcome(scope, name);
      if (outcome === undefined) continue;
      const json = isSetback(outcome) ? outcome : this.#encoder.attempt(outcome);
      if (typeof json === 'string') members += key + json;
      else if (json instanceof VarforgeError) errors += key + toJson(json.toDiagnostic());
      else {
        const { needs, preview } = variableDeferral(json, scope, name as string);
        const shown = preview === undefined ? undefined : this.#encoder.attempt(preview);
        deferred += key + toJson(needs);
        if (typeof shown === 'string') previews += key + shown;
      }
    }
    const unopened = scope.provisoFor(undefined);
    return `"vars":{${members.slice(1)}},"errors":{${errors.slice(1)}},"deferred":{${deferred.slice(1)}},"previews":{${previews.slice(1)}}${unopened.length > 0 ? `,"unopened":${toJson(unopened)}` : ''}`;
  }

  /** Each member's JSON starts with a comma. */
  #partsOf(hostClass: HostClass): Part[] {
    const parts: Part[] = [];
    let common: string[] = [];
    for (const name of hostClass.names) {
      const [key, value] = [this.#encoder.member(name), hostClass.common(name)];
      const json = value === undefined ? undefined : this.#encoder.attempt(value);
      if (typeof json === 'string') common.push(key, json);
      else {
        parts.push({ before: common.join(''), name, key });
        common = [];
      }
    }
    return [...parts, { before: common.join(''), name: undefined, key: '' }];
  }

  delegated(scope: Scope, template: Value): string {
    const found = attempt(this.fleet.session, () => {
      const finalized = finalize(scope.bind(template, 'delegate_to'));
      return { name: delegateName(finalized), isSecret: holdsSecret(finalized) };
    });
    if (isSetback(found)) return `,"delegated":${toJson(setbackFields(found))}`;
    if (found.name === undefined) return '';
    const delegate = this.scopeOf(delegateHost(this.fleet, found.name), [originalNameTier(scope.place.host ?? '')]);
    return `,"delegated":{"host":${this.#encoder.encode(found.isSecret ? asSecret(found.name) : found.name)},${this.variables(delegate)}}`;
  }
}

export async function compileVariables(call: Call<'vars'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((fleet) => selectHosts(fleet, request));
  return compilation.compute((open) => {
    const fleet = open();
    const scopeOf = hostScopes(fleet, request);
    const entries = new VariablesWriter(fleet, scopeOf, request.names);
    const delegateTo = request.delegateTo ? requestText(request.delegateTo) : undefined;
    const writer = new ResponseWriter('{"hosts":{');
    for (const host of withProgress(selectHosts(fleet, request), backend)) {
      const scope = scopeOf(host);
      const delegated = delegateTo === undefined ? '' : entries.delegated(scope, delegateTo);
      writer.member(`${encodeText(host.name)}:{${entries.variables(scope)}${delegated}}`);
    }
    return writer.finish('}', compilation.trailer());
  });
}
