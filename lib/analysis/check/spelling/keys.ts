import { isFactName } from '../../../hosts/setup-facts.js';
import type { ReturnKeys } from '../modules/description.js';
import type { Fault } from '../report.js';
import { ANSIBLE_VARIABLES, FACT_KEYS } from './fact-names.js';
import { meantBy } from './likeness.js';
import type { Reference } from './references.js';

const PREFIX = 'ansible_';
/** Each network interface is a fact of its own. */
const INTERFACE = /^[a-z]{2,4}\d/;
const KNOWN_ENDINGS = [...Object.keys(FACT_KEYS), ...ANSIBLE_VARIABLES.map((name) => name.slice(PREFIX.length))];

type Slip = Pick<Fault, 'message' | 'subject' | 'hint'>;

function slipInKeys(owner: string, keys: readonly string[], known: ReturnKeys | undefined): Slip | undefined {
  const [key, ...rest] = keys;
  if (key === undefined || !known) return undefined;
  if (Object.hasOwn(known, key)) return slipInKeys(`${owner}.${key}`, rest, known[key]);
  const meant = meantBy(key, Object.keys(known));
  return meant
    ? { message: `'${owner}' has no key '${key}'`, subject: key, hint: `Did you mean '${meant}'?` }
    : undefined;
}

/**
 * A misspelt name of a fact, or of a key in a result.
 * @param results The keys of each registered variable.
 */
export function misspeltKey(
  { name, keys }: Pick<Reference, 'name' | 'keys'>,
  results: ReadonlyMap<string, ReturnKeys | undefined>,
): Slip | undefined {
  if (results.has(name)) return slipInKeys(name, keys, results.get(name));
  if (name === 'ansible_facts') return INTERFACE.test(keys[0] ?? '') ? undefined : slipInKeys(name, keys, FACT_KEYS);
  if (name === 'hostvars' && keys[1] !== undefined) return misspeltKey({ name: keys[1], keys: keys.slice(2) }, results);
  if (!name.startsWith(PREFIX) || !isFactName(name)) return undefined;
  const key = name.slice(PREFIX.length);
  if (Object.hasOwn(FACT_KEYS, key)) return slipInKeys(name, keys, FACT_KEYS[key]);
  const meant = INTERFACE.test(key) || KNOWN_ENDINGS.includes(key) ? undefined : meantBy(key, KNOWN_ENDINGS);
  if (meant === undefined) return undefined;
  return {
    message: `Ansible has no fact or variable '${name}'`,
    subject: name,
    hint: `Did you mean '${PREFIX}${meant}'?`,
  };
}
