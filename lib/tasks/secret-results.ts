import { asSecret, holdsSecret } from '../eval/finalize.js';
import { lastPart } from '../formats/plugin-names.js';
import { isInSecretStoreCollection } from '../plugins/lookups/secret-stores.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { hasNoLog } from './fields/no-log.js';
import type { Invocation } from './invocation.js';

function secretExcept(dict: Dict, isPlain: (key: Value, value: Value) => boolean): Dict {
  return new Dict(dict.entries().map(([key, value]) => [key, isPlain(key, value) ? value : asSecret(value)]));
}

function isStatus(key: Value, value: Value): boolean {
  return typeof value === 'boolean' || key === 'rc' || key === 'ansible_facts';
}

/** A module often echoes its arguments, so all that its result says beyond its status is as secret as they are. */
export function withSecretsOfModule(result: Dict, invocation: Invocation): Dict {
  const { action, args, environment, content } = invocation.payload;
  if (isInSecretStoreCollection(action)) return hidden(result);
  const isGivenSecret = [args, environment, content].some((field) => holdsSecret(field ?? null));
  return withNoLog(isGivenSecret ? secretExcept(result, isStatus) : result, invocation);
}

/** `no_log` on a whole play also reaches its gathering, whose facts are no secret. */
export function withNoLog(result: Dict, { draft, payload }: Invocation): Dict {
  return hasNoLog(draft) && !['gather_facts', 'setup'].includes(lastPart(payload.action)) ? hidden(result) : result;
}

function hidden(result: Dict): Dict {
  const facts = result.get('ansible_facts');
  const masked = secretExcept(result, isStatus);
  if (!(facts instanceof Dict)) return masked;
  return masked.set(
    'ansible_facts',
    secretExcept(facts, (name) => name === 'discovered_interpreter_python'),
  );
}
