import { Dict } from '../python/dict.js';
import { DecryptedText, keepingIdentities, NeedsIdentities, plainText } from '../python/identity.js';
import { Lazy, lazyList, OnDemand, type Slot, slotsOf } from '../python/lazy.js';
import { Tuple } from '../python/tuple.js';
import type { Keywords, Value } from '../python/values.js';

/** These hand a value on untouched, or ask where it came from. */
const HAND_ON = new Set(['default', 'mandatory', 'ternary', 'to_yaml', 'to_nice_yaml', 'vault_encrypted']);
/** These hand on the very text that they were given, if they do not change it (vault-values-in-yaml). */
const HAND_ON_UNCHANGED = new Set(['expanduser', 'format', 'quote', 'string', 'truncate']);

type Invoke = (args: readonly Value[], keywords: Keywords | undefined) => Value;

/** Calls a filter or a test while identities are kept. Few of them know of anything but plain text. */
export function invokeWithPlainText(
  name: string,
  args: readonly Value[],
  keywords: Keywords | undefined,
  invoke: Invoke,
): Value {
  if (HAND_ON.has(name)) return invoke(args, keywords);
  const named = keywords && new Map([...keywords].map(([keyword, value]) => [keyword, plainText(value)]));
  const result = invoke(args.map(plainText), named);
  const [input] = args;
  return input instanceof DecryptedText && HAND_ON_UNCHANGED.has(name) && result === input.text ? input : result;
}

function plainThroughout(slot: Slot): Slot {
  if (slot instanceof Lazy) return new OnDemand(() => plainThroughout(slot.resolve()) as Value);
  if (Array.isArray(slot)) return lazyList(slotsOf(slot).map(plainThroughout));
  if (slot instanceof Tuple) return new Tuple(slot.items.map(plainThroughout) as Value[]);
  if (!(slot instanceof Dict)) return plainText(slot);
  return new Dict(slot.keys().map((key) => [plainText(key), plainThroughout(slot.slot(key) as Slot)]));
}

/** Runs `render`, and runs it again keeping identities if it turns out to need them. */
export function withIdentitiesIfNeeded(render: () => Value): Value {
  try {
    return render();
  } catch (error) {
    if (!(error instanceof NeedsIdentities)) throw error;
  }
  return plainThroughout(keepingIdentities(render)) as Value;
}
