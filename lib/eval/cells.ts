import { descend } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { UnknownValue } from '../diagnostics/unknown.js';
import { InlineSecret, Placeholder, Secret, TemplateText, Unknown, VaultText } from '../formats/source-values.js';
import type { Preview } from '../jinja/preview/preview.js';
import type { Definition } from '../project/definitions.js';
import { Dict } from '../python/dict.js';
import { DecryptedText, keptObjects } from '../python/identity.js';
import { Lazy, lazyList, resolved, type Slot } from '../python/lazy.js';
import { Tuple } from '../python/tuple.js';
import { Undefined, type Value } from '../python/values.js';
import { evaluateText, evaluateTextIn } from './evaluation.js';
import { addMarks, adopt, hasMark, hasRead, joinMarks, marked, NO_MARKS, SECRET, withoutMark } from './marks.js';
import type { Scope } from './scope.js';
import { Incomplete, PartlyKnownDict, View } from './unknown/doubts.js';
import type { Templated } from './unknown/previews.js';

/** A value that a template has already made, given as a variable. Its members are not evaluated again. */
export class Computed extends Placeholder {
  readonly typeName = 'computed';

  constructor(readonly slot: Slot) {
    super();
  }
}

/** A value that each scope makes for itself. */
export class OfScope extends Placeholder {
  readonly typeName = 'computed';

  constructor(readonly make: (scope: Scope) => Value) {
    super();
  }
}

/** Only those that took some walking are remembered: facts bring many small ones. */
const constancy = new WeakMap<object, boolean>();
const WORTH_REMEMBERING = 8;

/** Whether a raw value holds no placeholder, so that every scope can use it as it is. */
export function isConstant(raw: Value): boolean {
  if (typeof raw !== 'object' || raw === null) return true;
  if (raw instanceof Placeholder) return false;
  if (raw instanceof View) return true;
  const known = constancy.get(raw);
  if (known !== undefined) return known;
  const members = raw instanceof Dict ? raw.values() : raw instanceof Tuple ? raw.items : raw;
  if (!Array.isArray(members)) return true;
  const constant = members.every(isConstant);
  if (members.length > WORTH_REMEMBERING || members.some(isContainer)) constancy.set(raw, constant);
  return constant;
}

export function isConstantDefinition(definition: Definition): boolean {
  definition.isConstant ??= isConstant(definition.raw);
  return definition.isConstant;
}

function isContainer(raw: Value): boolean {
  return raw instanceof Dict || Array.isArray(raw);
}

const RUNNING = Symbol('running');

/** One raw value in one scope: a variable, a task's argument, or a member of either. It is evaluated once. */
export class Cell extends Lazy {
  /** Once one has been made. */
  preview: Preview | undefined;
  #marks = NO_MARKS;
  #outcome: Value | Error | typeof RUNNING | undefined;
  readonly #keepsIdentities = keptObjects() !== undefined;

  /**
   * @param definition Set for a variable.
   * @param marks Those of where it is defined. Its evaluation adds to them.
   */
  constructor(
    private readonly raw: Value,
    readonly scope: Scope,
    private readonly key: Value,
    private readonly parent?: Cell,
    readonly definition?: Definition,
    private readonly ownMarks = NO_MARKS,
  ) {
    super();
  }

  /** The keys that lead here, from the variable's name or the task's label. */
  path(): string[] {
    return [...(this.parent?.path() ?? []), String(this.key)];
  }

  /** The same, as if it were written in a secret file. */
  asSecret(): Cell {
    return new Cell(this.raw, this.scope, this.key, this.parent, this.definition, joinMarks(this.ownMarks, SECRET));
  }

  /** Whether an unopened source could define anew the variable that it is, or is a part of. */
  get mayBeOverridden(): boolean {
    return this.ownMarks.proviso.length > 0 || this.parent?.mayBeOverridden === true;
  }

  resolve(): Value {
    // Ansible evaluates a variable anew for each template that reads it, which shows in the identity of its value.
    if (keptObjects() && (this.definition || !this.#keepsIdentities)) return this.anew().#resolveOnce();
    return this.#resolveOnce();
  }

  override anew(): Cell {
    return new Cell(this.raw, this.scope, this.key, this.parent, this.definition, this.ownMarks);
  }

  override peek(): Value {
    const read = marked(() => this.resolve());
    const isSound = !read.thrown && !(read.value instanceof Undefined);
    return adopt(
      isSound || read.thrown instanceof UnknownValue ? { ...read, marks: withoutMark(read.marks, SECRET) } : read,
    );
  }

  #resolveOnce(): Value {
    if (this.#outcome === undefined) this.#run();
    addMarks(this.#marks);
    const outcome = this.#outcome as Value | Error | typeof RUNNING;
    if (typeof outcome === 'string') return outcome;
    if (outcome === RUNNING) {
      const [name] = this.path();
      throw new VarforgeError('template', `'${name}' is defined in terms of itself`, { subject: name });
    }
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  #run(): void {
    this.#outcome = RUNNING;
    const { scope, definition } = this;
    const { stamp } = scope;
    const { value, thrown, marks } = marked(() => {
      addMarks(this.ownMarks);
      return this.#evaluate(this.raw);
    });
    this.#marks = marks;
    this.#outcome = undefined;
    // A container may have members that are still to be evaluated in this scope.
    const isCommon = scope.stamp === stamp && marks === NO_MARKS && !thrown && typeof value !== 'object';
    if (isCommon && definition && !keptObjects()) scope.shareValue(this.key as string, definition, value);
    if (!thrown) this.#outcome = value instanceof Undefined ? new Undefined(() => this.#traced(value.error)) : value;
    else if (thrown instanceof UnknownValue) this.#outcome = thrown;
    // A limit may be reached here only because of the work that came before.
    else if (thrown instanceof VarforgeError && thrown.code !== 'limit') this.#outcome = this.#traced(thrown);
    else throw thrown;
  }

  #evaluate(raw: Value): Value {
    if (raw instanceof TemplateText) return this.#render(raw);
    if (isConstant(raw)) return raw;
    if (raw instanceof Dict) return new Dict(raw.keys().map((key) => [key, this.#member(raw.get(key) as Value, key)]));
    if (Array.isArray(raw)) return lazyList(raw.map((member, index) => this.#member(member, index)));
    if (raw instanceof Tuple) return new Tuple(this.#evaluate([...raw.items]) as Value[]);
    if (raw instanceof Computed) return resolved(raw.slot);
    if (raw instanceof OfScope) return raw.make(this.scope);
    if (raw instanceof Unknown) throw new UnknownValue(raw.needs);
    if (raw instanceof Incomplete) return new PartlyKnownDict(this.#evaluate(raw.known) as Dict, raw.doubts);
    if (raw instanceof VaultText) return this.#decrypt(raw);
    addMarks(SECRET);
    if (raw instanceof InlineSecret && keptObjects()) return new DecryptedText(raw.value as string, raw.envelope);
    const { value } = raw as Secret;
    if (typeof value === 'string') this.scope.place.session.secretTexts.add(value);
    return this.#evaluate(value);
  }

  #render(text: TemplateText): Value {
    const { scope } = this;
    const { observer } = scope.place.session;
    const budget = descend();
    try {
      if (!observer) return evaluateText(text, scope, this);
      return observer.evaluating(scope, this.path()[0] as string, () => evaluateText(text, scope, this));
    } finally {
      budget.depth--;
    }
  }

  /** What a preview can be made from, where the cell has no value to show. Only its text, if that is secret as written. */
  previewSource(): Templated | VaultText | Secret | Unknown | undefined {
    const { scope } = this;
    const isSecret = hasMark(this.ownMarks, SECRET) || this.raw instanceof Secret;
    const raw = this.raw instanceof Secret ? this.raw.value : this.raw;
    if (raw instanceof VaultText) return raw;
    if (isSecret && !scope.place.session.reveal) return raw instanceof TemplateText ? new Secret(raw.text) : undefined;
    if (!(raw instanceof TemplateText)) return raw instanceof Unknown ? raw : undefined;
    return {
      scope,
      origin: this,
      written: raw.text,
      trace: (fault) => this.#traced(fault),
      evaluate: (evaluation, run) => {
        const { observer } = scope.place.session;
        const work = (): Value => evaluateTextIn(raw, evaluation, run);
        return observer ? observer.evaluating(scope, this.path()[0] as string, work) : work();
      },
    };
  }

  #member(raw: Value, key: Value): Slot {
    if (isConstant(raw)) return raw;
    return new Cell(raw, this.scope, key, this, undefined, hasRead(SECRET) ? SECRET : NO_MARKS);
  }

  #decrypt({ envelope, source }: VaultText): Value {
    const { project, inlineSecrets } = this.scope.place.session;
    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(
      project.decrypt(envelope, source ?? this.#root().definition?.source ?? 'extra vars'),
    );
    addMarks(SECRET);
    inlineSecrets.add(text);
    return keptObjects() ? new DecryptedText(text, envelope) : text;
  }

  #root(): Cell {
    return this.parent ? this.parent.#root() : this;
  }

  /** Says where the fault is, and through which variable it was reached. */
  #traced(error: VarforgeError): VarforgeError {
    const { definition, key } = this.#root();
    const own = (this.raw instanceof TemplateText ? this.raw.source : undefined) ?? definition?.source;
    const located = error.locatedAt(own);
    if (!definition) return located;
    return located.with({ chain: [{ name: String(key), source: definition.source }, ...(error.chain ?? [])] });
  }
}
