import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback, type Setback } from '../../eval/attempt.js';
import { Encoder, encodeText } from '../../eval/encode.js';
import { asSecret, holdsSecret, settle } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import { delegateHost, delegateName, originalNameTier } from '../../hosts/delegation.js';
import type { Estate } from '../../hosts/fleet.js';
import { type Listing, Listings } from '../../hosts/host-class.js';
import { variableOutcome } from '../../hosts/host-variables.js';
import type { Value } from '../../python/values.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { requestText } from '../extra-variables.js';
import { hostScopes, type ScopeOf, selectHosts, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { type Answer, AnswerWriter, toJson } from '../protocol/response-body.js';

export function setbackFields(setback: Setback): object {
  return setback instanceof UnknownValue ? { deferred: setback.needs } : { error: setback.toDiagnostic() };
}

/** One variable to evaluate, after the JSON of those before it that are the same for all hosts of a listing. */
interface Part {
  readonly before: string;
  /** Absent at the end. */
  readonly name: string | undefined;
  readonly key: string;
}

/** Writes the members of one host's entry. */
class VariablesWriter {
  readonly #encoder: Encoder;
  readonly #listings: Listings;
  readonly #parts = new WeakMap<Listing, readonly Part[]>();

  constructor(
    private readonly estate: Estate,
    private readonly scopeOf: ScopeOf,
    names: readonly string[] | undefined,
  ) {
    this.#encoder = new Encoder(estate.inputs.reveal);
    this.#listings = new Listings(estate, names?.length ? [...new Set(names)] : undefined);
  }

  variables(scope: Scope): string {
    const listing = this.#listings.of(scope);
    const known = this.#parts.get(listing);
    const parts = known ?? this.#partsOf(listing);
    // What is common is known only after the first host.
    if (!known && listing.hostCount > 1) this.#parts.set(listing, parts);
    let members = '';
    const [errors, deferred] = [new Map<string, unknown>(), new Map<string, unknown>()];
    for (const { before, name, key } of parts) {
      members += before;
      const outcome =
        name === undefined ? undefined : known ? variableOutcome(scope, name) : listing.outcome(scope, name);
      if (outcome === undefined) continue;
      const json = isSetback(outcome) ? outcome : this.#encoder.attempt(outcome);
      if (typeof json === 'string') members += key + json;
      else if (json instanceof VarforgeError) errors.set(name as string, json.toDiagnostic());
      else deferred.set(name as string, json.needs);
    }
    return `"vars":{${members.slice(1)}},"errors":${toJson(errors)},"deferred":${toJson(deferred)}`;
  }

  /** Each member's JSON starts with a comma. */
  #partsOf(listing: Listing): Part[] {
    const parts: Part[] = [];
    let common: string[] = [];
    for (const name of listing.names) {
      const [key, value] = [`,${this.#encoder.key(name)}`, listing.common(name)];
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
    const found = attempt(this.estate.inputs, () => {
      const settled = settle(scope.bind(template, 'delegate_to'));
      return { name: delegateName(settled), isSecret: holdsSecret(settled) };
    });
    if (isSetback(found)) return `,"delegated":${toJson(setbackFields(found))}`;
    if (found.name === undefined) return '';
    const delegate = this.scopeOf(delegateHost(this.estate, found.name), [originalNameTier(scope.place.host ?? '')]);
    return `,"delegated":{"host":${this.#encoder.encode(found.isSecret ? asSecret(found.name) : found.name)},${this.variables(delegate)}}`;
  }
}

export async function compileVariables(call: Call<'vars'>, backend: Backend): Promise<Answer> {
  const { request } = call;
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((estate) => selectHosts(estate, request));
  return compilation.compute((open) => {
    const estate = open();
    const scopeOf = hostScopes(estate, request);
    const entries = new VariablesWriter(estate, scopeOf, request.names);
    const delegateTo = request.delegateTo ? requestText(request.delegateTo) : undefined;
    const writer = new AnswerWriter('{"hosts":{');
    for (const host of withProgress(selectHosts(estate, request), backend)) {
      const scope = scopeOf(host);
      const delegated = delegateTo === undefined ? '' : entries.delegated(scope, delegateTo);
      writer.member(`${encodeText(host.name)}:{${entries.variables(scope)}${delegated}}`);
    }
    return writer.finish('}', compilation.trailer());
  });
}
