import { nested, spend } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { OMIT } from '../../formats/omit.js';
import { Secret, Unknown, VaultText } from '../../formats/source-values.js';
import { Hole, HoledText } from '../../jinja/preview/hole.js';
import type { Preview } from '../../jinja/preview/preview.js';
import { Gaps, weaker } from '../../jinja/preview/preview.js';
import { isContainer } from '../../jinja/preview/spoiled.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import { Lazy, resolved, slotsOf } from '../../python/lazy.js';
import { iterate } from '../../python/protocols.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { RunTemplate } from '../../templar/templar.js';
import { evaluateField } from '../attempt.js';
import { Cell } from '../cells.js';
import { MASK } from '../encode.js';
import type { Origin } from '../evaluation.js';
import { Evaluation } from '../evaluation.js';
import { finalize } from '../finalize.js';
import { addMarks, marked, SECRET } from '../marks.js';
import type { Scope } from '../scope.js';
import type { Session } from '../session.js';
import { PreviewEvaluation, watched } from './previewer.js';
/** A lazy value that a template makes, which can therefore be run again as a preview. */
export interface Templated {
  readonly scope: Scope;
  readonly origin: Origin;
  /** Shown where the template gives no text of its own. */
  readonly written?: string | undefined;
  /** Says where a fault is. */
  trace(fault: VarforgeError): VarforgeError;
  /** @param run Absent for the plain render. */
  evaluate(evaluation: Evaluation, run?: RunTemplate): Value;
}

/** A `Templated` as a slot, for what is no YAML value: a rendered file, a condition, a loop's lookup. */
export class TemplatedSlot extends Lazy {
  constructor(readonly templated: Templated) {
    super();
  }

  resolve(): Value {
    const { scope, origin, evaluate } = this.templated;
    return evaluate(new Evaluation(scope, origin));
  }
}

const HIDDEN = new HoledText(MASK);

/** The preview of one field of an answer. Past a limit, it shows nothing. */
export function previewOf(slot: Slot, session: Session): Preview {
  const { value, thrown } = evaluateField(() => previewOfSlot(slot, session));
  if (!thrown) return value;
  if (thrown instanceof VarforgeError || thrown instanceof RangeError) return { value: undefined, gaps: new Gaps() };
  throw thrown;
}

/** A hole for what has no Jinja of its own, spelt as a template would read it. */
export function holeNamed(name: string): HoledText {
  return new HoledText(`{{ ${name} }}`);
}

export function previewOfSlot(slot: Slot, session: Session): Preview {
  if (!(slot instanceof Cell)) return nested(() => previewAfresh(slot, session));
  if (!slot.preview) {
    // A variable that is defined in terms of itself comes here again.
    slot.preview = { value: undefined, gaps: new Gaps() };
    slot.preview = nested(() => previewAfresh(slot, session));
  }
  return slot.preview;
}

function previewAfresh(slot: Slot, session: Session): Preview {
  const gaps = new Gaps();
  const { value, thrown, isSecret, proviso } = watched(
    marked(() => opened(slot)),
    session,
  );
  gaps.addNeeds(proviso);
  if (!thrown && !isSecret) return { value: filledIn(value as Opened, gaps, session), gaps };
  if (thrown instanceof UnknownValue) gaps.addNeeds(thrown.needs);
  const shown = behind(slot, gaps, session);
  if (thrown instanceof VarforgeError && gaps.faults.length === 0)
    gaps.addFault(thrown, proviso.length > 0 ? 'provisional' : 'sure');
  if (thrown) return { value: shown, gaps };
  gaps.operands.add({ name: undefined, value: resolvedQuietly(slot), isSecret });
  return { value: shown ?? HIDDEN, gaps };
}

function resolvedQuietly(slot: Slot): Value {
  return marked(() => resolved(slot)).value ?? null;
}

/** A finalized leaf, or the members of a container. */
type Opened =
  { readonly leaf: Value } | { readonly list: readonly Slot[] } | { readonly entries: readonly [Value, Slot][] };

function opened(slot: Slot): Opened {
  const value = resolved(slot);
  if (value instanceof Secret) {
    addMarks(SECRET);
    return opened(value.value);
  }
  if (value instanceof Dict) return { entries: value.keys().map((key) => [key, value.slot(key) as Slot]) };
  return isContainer(value) ? { list: slotsOf(iterate(value)) } : { leaf: finalize(value) };
}

function filledIn(value: Opened, gaps: Gaps, session: Session): Value {
  if ('leaf' in value) return value.leaf;
  const member = (slot: Slot, key: Value): Value => {
    spend(1);
    if (typeof slot !== 'object' || slot === null) return slot;
    const preview = previewOfSlot(slot, session);
    gaps.absorb(preview.gaps);
    return preview.value === undefined
      ? holeNamed(slot instanceof Cell && slot.definition ? toText(key) : '...')
      : preview.value;
  };
  if ('list' in value) return value.list.map((slot) => member(slot, '')).filter((each) => each !== OMIT);
  return new Dict(
    value.entries.map(([key, slot]) => [key, member(slot, key)] as const).filter(([, each]) => each !== OMIT),
  );
}

/** What can be shown of a slot that has no value in clear. */
function behind(slot: Slot, gaps: Gaps, session: Session): Value | undefined {
  const source =
    slot instanceof TemplatedSlot ? slot.templated : slot instanceof Cell ? slot.previewSource() : undefined;
  if (source === undefined) return undefined;
  if (source instanceof VaultText || source instanceof Secret) {
    // It cannot be shown, but an edit of it must still count as a change.
    const value = source instanceof VaultText ? source.envelope : source.value;
    return void gaps.operands.add({ name: undefined, value, isSecret: true });
  }
  if (source instanceof Unknown) return source.preview;
  const evaluation = new PreviewEvaluation(source.scope, source.origin);
  const { value, thrown, isSecret, proviso } = watched(
    marked(() => source.evaluate(evaluation, evaluation.run)),
    session,
  );
  // A variable that may be overridden may never be evaluated.
  const ceiling = slot instanceof Cell && slot.mayBeOverridden ? 'provisional' : 'sure';
  gaps.absorb(evaluation.gaps, ({ fault, certainty }) => ({
    fault: source.trace(fault),
    certainty: weaker(certainty, ceiling),
  }));
  gaps.addNeeds(proviso);
  // The template itself was secret, or a secret chose it.
  if (isSecret) return HIDDEN;
  const written = source.written === undefined ? undefined : new HoledText(source.written);
  if (thrown) return written;
  if (value instanceof Hole) return value.preview === undefined ? (value.isSecret ? HIDDEN : written) : value.preview;
  const preview = previewOfSlot(value as Value, session);
  gaps.absorb(preview.gaps);
  return preview.value === undefined ? written : preview.value;
}
