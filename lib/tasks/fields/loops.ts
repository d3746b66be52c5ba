import { checkLimit } from '../../diagnostics/budget.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { Evaluation } from '../../eval/evaluation.js';
import { revealed } from '../../eval/finalize.js';
import { DATA, hasRead } from '../../eval/marks.js';
import { finalizeKnown, needsIn } from '../../eval/unknown/partly-known.js';
import { previewOf } from '../../eval/unknown/previews.js';
import { OMIT } from '../../formats/omit.js';
import { Secret, TemplateText, Unknown } from '../../formats/source-values.js';
import type { Preview } from '../../jinja/preview/preview.js';
import { Gaps } from '../../jinja/preview/preview.js';
import { runLookup } from '../../plugins/lookups/run.js';
import type { Definition, Definitions } from '../../project/definitions.js';
import { amended, definitionOf, withProviso } from '../../project/definitions.js';
import type { Loop } from '../../project/playbook/nodes.js';
import { checkVariableName } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import { Lazy, OnDemand, slotsOf } from '../../python/lazy.js';
import { toText, typeName } from '../../python/text.js';
import { Tuple } from '../../python/tuple.js';
import { defined, PyObject, type Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import { asBoolean, asNumber } from './keywords.js';
import { storedValue } from './stored-values.js';

export interface LoopControl {
  readonly variable: string;
  readonly indexVariable: string | undefined;
  readonly isExtended: boolean;
  readonly showsAllItems: boolean;
  readonly pauseSeconds: number;
}

export interface Items {
  /** Finalized, with an `Unknown` for each member that is not known. */
  readonly values: readonly Value[];
  /** Whether there is no such member. */
  readonly isWhole: boolean;
  readonly isData: boolean;
  /** The loop as it is written. Absent where the items are names that the project wrote. */
  readonly madeFrom: Value | undefined;
}

export function loopControlOf(control: Dict, draft: Draft): LoopControl {
  const option = (name: string): Value | undefined => {
    const value = control.has(name) ? revealed(draft.finalize(control.get(name) as Value, name)) : null;
    return value === OMIT || value === null ? undefined : value;
  };
  const indexVariable = option('index_var');
  return {
    variable: checkVariableName(option('loop_var') ?? 'item'),
    indexVariable: indexVariable === undefined ? undefined : checkVariableName(indexVariable),
    isExtended: asBoolean(option('extended') ?? false, 'extended'),
    showsAllItems: asBoolean(option('extended_allitems') ?? true, 'extended_allitems'),
    pauseSeconds: asNumber(option('pause') ?? 0n, 'pause'),
  };
}

const strippedTexts = new WeakMap<TemplateText, TemplateText>();

/** White space around the text of a `with_*` does not count (with-strips-white-space). */
function stripped(raw: Value): Value {
  if (!(raw instanceof TemplateText)) return typeof raw === 'string' ? raw.trim() : raw;
  const text = strippedTexts.get(raw) ?? new TemplateText(raw.text.trim(), raw.source);
  strippedTexts.set(raw, text);
  return text;
}

function lookUpItems(lookup: string, { terms }: Loop, draft: Draft): Value {
  const evaluation = new Evaluation(draft.scope, { path: () => [draft.label('loop')] });
  const raw = stripped(terms.value);
  const isBare = draft.scope.place.session.isLegacy && typeof raw === 'string' && /^[A-Za-z_][\w.[\]]*$/.test(raw);
  const slot =
    isBare && draft.scope.definition(/^\w+/.exec(raw)?.[0] ?? '')
      ? evaluation.evaluateExpression(raw)
      : draft.bind(raw, 'loop');
  const value = slot instanceof Lazy ? slot.resolve() : slot;
  if (lookup !== 'first_found') defined(value);
  if (value === OMIT) throw new VarforgeError('type', 'a loop cannot be omitted');
  const isSequence = value instanceof Tuple || (value instanceof PyObject && value.typeName === 'range');
  const listed = Array.isArray(value) ? value : isSequence ? (value.members?.() ?? []) : [value];
  if (slotsOf(listed) !== listed && !evaluation.config.get('ALLOW_EMBEDDED_TEMPLATES')) {
    const message = `without allow_embedded_templates, ansible-core 2.20 misreads the templates in the list of with_${lookup}`;
    throw new VarforgeError('unsupported', message, { hint: 'Write it with `loop`.' });
  }
  return runLookup(lookup, listed, undefined, evaluation, {
    wantList: true,
    taskAction: toText(draft.task.action.name),
  });
}

/** Call it inside an attempt of its own, whose marks say where the items came from. */
export function itemsOf(loop: Loop, draft: Draft): Items {
  const { lookup, terms } = loop;
  return locating(terms.source, () => {
    const slot =
      lookup === undefined ? draft.bind(terms.value, 'loop') : new OnDemand(() => lookUpItems(lookup, loop, draft));
    const known = finalizeKnown(slot, draft.scope.place.session);
    if (known instanceof Unknown) throw new UnknownValue(known.needs);
    const finalized = storedValue(known, terms.value, slot, draft);
    const list = finalized instanceof Secret ? finalized.value : finalized;
    if (!Array.isArray(list)) {
      const hint = list instanceof Dict ? 'Add `| dict2items`.' : 'For a lookup, write `query` in place of `lookup`.';
      throw new VarforgeError('type', `a loop needs a list, not a ${typeName(list)}`, { hint });
    }
    checkLimit('hostTasks', list.length);
    return {
      values: finalized === list ? list : list.map((item) => new Secret(item)),
      isWhole: finalized !== list || needsIn(list).length === 0,
      isData: hasRead(DATA),
      madeFrom: lookup?.endsWith('varnames') ? undefined : terms.value,
    };
  });
}

function extendedLoop(items: readonly Value[], index: number, showsAllItems: boolean): Dict {
  const [position, length] = [BigInt(index), BigInt(items.length)];
  const loop = Dict.of({
    index: position + 1n,
    index0: position,
    first: index === 0,
    last: index === items.length - 1,
    length,
    revindex: length - position,
    revindex0: length - position - 1n,
  });
  if (showsAllItems) loop.set('allitems', items as Value[]);
  if (index < items.length - 1) loop.set('nextitem', items[index + 1] as Value);
  return index > 0 ? loop.set('previtem', items[index - 1] as Value) : loop;
}

function loopTable(
  control: LoopControl,
  item: Value,
  index: Value,
  extended: () => Value,
  isData: boolean,
  madeFrom?: Value,
): Definitions {
  const table: Definitions = new Map<string, Definition>()
    .set(control.variable, definitionOf(item, isData, undefined, madeFrom))
    .set('ansible_loop_var', definitionOf(control.variable));
  if (control.indexVariable)
    table.set(control.indexVariable, { raw: index }).set('ansible_index_var', { raw: control.indexVariable });
  return control.isExtended ? table.set('ansible_loop', { raw: extended(), isData }) : table;
}

/** The variables of one invocation. */
export function loopVariables(
  control: LoopControl,
  { values, isData, madeFrom }: Items,
  index: number,
  proviso: readonly Need[],
): Definitions {
  const extended = (): Dict => extendedLoop(values, index, control.showsAllItems);
  const table = loopTable(control, values[index] as Value, BigInt(index), extended, isData, madeFrom);
  return proviso.length === 0 ? table : amended(table, (definition) => withProviso(definition, proviso));
}

/** The terms of `with_first_found` may well be undefined. */
export function previewLoop({ lookup, terms }: Loop, draft: Draft): Preview {
  const { value, gaps: all } = previewOf(draft.bind(terms.value, 'loop'), draft.scope.place.session);
  const gaps = new Gaps();
  gaps.absorb(all, ({ fault, certainty }) =>
    lookup === 'first_found' && fault.code === 'undefined'
      ? undefined
      : { fault: fault.locatedAt(terms.source), certainty },
  );
  return { value, gaps };
}

export function unknownLoopVariables(control: LoopControl, unknown: Unknown): Definitions {
  return loopTable(control, unknown, unknown, () => unknown, false);
}
