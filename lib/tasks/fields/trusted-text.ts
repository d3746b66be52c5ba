// Ansible evaluates text as an expression only if the project wrote it, and nothing has changed it (trusted-expressions).
// Even an operation that leaves the text as it was takes that trust away (text-that-is-handed-on).
import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt } from '../../eval/attempt.js';
import { Computed } from '../../eval/cells.js';
import { mergedRaw } from '../../eval/hash-merge.js';
import { DATA, hasRead, SECRET } from '../../eval/marks.js';
import type { Scope } from '../../eval/scope.js';
import { type Observer, observed } from '../../eval/session.js';
import { View } from '../../eval/unknown/doubts.js';
import { RESERVED_NAMES } from '../../eval/unknown/reserved-names.js';
import { LocatedDict, TemplateText } from '../../formats/source-values.js';
import type { Definition } from '../../project/definitions.js';
import { Dict } from '../../python/dict.js';
import { DecryptedText, keepingIdentities } from '../../python/identity.js';
import { resolved, type Slot, slotsOf } from '../../python/lazy.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';

const HINT = 'Write the expression without {{ }}, and join text with ~.';

/** The names of variables are keys that the project wrote. */
const LISTS_NAMES = /\b(?:varnames|vars|hostvars)\b/;
/** These hand the trust of a whole text on to its parts, which no marker can follow. */
const PARSES_TEXT = /\bfrom_(?:yaml|json)/;

/** `lost` where the trail does not tell, as when the variables that a fact was made from have changed. */
type Trust = 'written' | 'made' | 'lost';

/** Follows one text from where it is written, by evaluating again with a marker in its place. */
class TextTrail {
  /** What keeps a vault value one also keeps text trusted, so the same kind of object marks both. */
  readonly #marker: DecryptedText;
  readonly #open = new Set<Value>();
  #isLost = false;
  /** A key cannot carry the marker, so one that is written is taken to be handed on. */
  #isKey = false;
  #listsNames = false;

  constructor(private readonly text: string) {
    this.#marker = new DecryptedText(text, '');
  }

  trustOf(raw: Value, scope: Scope): Trust {
    const observer: Observer = {
      evaluating: (_scope, _name, work) => work(),
      read: (from, name, slot) => this.#read(from, name) ?? slot,
      readFile: () => undefined,
    };
    const trust = observed(scope.place.session, observer, () => keepingIdentities(() => this.#follow(raw, scope)));
    return trust === 'made' && this.#isLost ? 'lost' : trust;
  }

  #follow(raw: Value, scope: Scope): Trust {
    if (this.#open.has(raw)) return 'lost';
    this.#open.add(raw);
    const found = new Set<Value>();
    // A new scope has evaluated nothing yet, so every read is seen.
    this.#gather(scope.with().bind(this.#marked(raw), 'trust'), scope, found);
    this.#open.delete(raw);
    const isKey = this.#isKey || (this.#listsNames && scope.definition(this.text)?.source !== undefined);
    if (!found.has(this.text)) return found.has(this.#marker) ? 'written' : 'lost';
    return isKey ? 'written' : found.has(this.#marker) ? 'lost' : 'made';
  }

  /** Members that have no value are passed over. */
  #gather(slot: Slot, scope: Scope, found: Set<Value>): void {
    attempt(scope.place.session, () => {
      const value = resolved(slot);
      found.add(value);
      if (value instanceof View) return;
      const members = value instanceof Tuple ? value.items : Array.isArray(value) ? slotsOf(value) : [];
      const all = value instanceof Dict ? value.keys().flatMap((key) => [key, value.slot(key) as Slot]) : members;
      for (const member of all) nested(() => this.#gather(member, scope, found));
    });
  }

  #read(from: Scope, name: string): Slot | undefined {
    const definition = RESERVED_NAMES.has(name) ? undefined : from.definition(name);
    if (!definition || definition.isData || definition.unsafeTexts?.includes(this.text.trim())) return undefined;
    const { mergesHashes } = from.place.session;
    const raw = mergesHashes ? mergedRaw(definition, () => from.definitions(name)) : definition.raw;
    const marked = this.#marked(raw);
    return marked !== raw && this.#wasHandedOn(definition, from) ? from.bind(marked, name) : undefined;
  }

  #wasHandedOn({ madeFrom }: Definition, scope: Scope): boolean {
    const trust = madeFrom === undefined ? 'written' : this.#follow(madeFrom, scope);
    this.#isLost ||= trust === 'lost';
    return trust === 'written';
  }

  /** `raw` itself where it does not hold the text. */
  #marked(raw: Value): Value {
    if (raw === this.text) return new Computed(this.#marker);
    if (raw instanceof TemplateText) {
      this.#listsNames ||= LISTS_NAMES.test(raw.text);
      this.#isLost ||= PARSES_TEXT.test(raw.text);
    }
    if (raw instanceof View || !(raw instanceof Dict || Array.isArray(raw))) return raw;
    this.#isKey ||= raw instanceof LocatedDict && raw.has(this.text);
    const members = raw instanceof Dict ? raw.values() : raw;
    const marked = nested(() => members.map((member) => this.#marked(member)));
    if (marked.every((member, at) => member === members[at])) return raw;
    return raw instanceof Dict ? new Dict(raw.keys().map((key, at) => [key, marked[at] as Value])) : marked;
  }
}

export function refuseUnsafe(text: string, { task: { mapping } }: Draft, what: string): void {
  if (mapping instanceof LocatedDict && mapping.unsafeTexts?.includes(text))
    throw new VarforgeError('template', `${what} is marked !unsafe, and such text is never evaluated`);
}

/**
 * Call it in the attempt that evaluated `raw`.
 * @param texts What `raw` gave, which is to be evaluated in turn.
 */
export function requireTrusted(texts: readonly string[], raw: Value, draft: Draft, what: string): void {
  if (texts.length === 0) return;
  if (hasRead(DATA)) {
    const message = `${what} gives text that may come from a host or a file, which is never evaluated`;
    throw new VarforgeError('template', message, { hint: HINT });
  }
  for (const text of texts) refuseUnsafe(text, draft, what);
  const { isLegacy, allowsBrokenConditionals } = draft.scope.place.session;
  if (hasRead(SECRET) || isLegacy || allowsBrokenConditionals) return;
  const trusts = texts.map((text) => new TextTrail(text).trustOf(raw, draft.scope));
  if (trusts.includes('made')) {
    const message = `${what} gives text that a template has made or that is !unsafe, and ansible-core 2.20 does not evaluate such text`;
    throw new VarforgeError('template', message, { hint: HINT });
  }
  if (trusts.includes('lost')) {
    const message = `${what} gives text, and it is not known whether a template made it, which Ansible would refuse`;
    throw new VarforgeError('unsupported', message, { hint: HINT });
  }
}
