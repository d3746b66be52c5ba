import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import { Lazy, slotsOf } from '../../python/lazy.js';
import { BoundMethod } from '../../python/methods/method.js';
import { isTruthy } from '../../python/protocols.js';
import type { Value } from '../../python/values.js';
import { defined } from '../../python/values.js';
import { acceptsUndefined } from '../apply.js';
import { pathOf } from '../compile/members.js';
import type { Unit } from '../compile/unit.js';
import { MUTATOR_NAMES } from '../runtime/ownership.js';
import type { Frame } from '../runtime/render.js';
import { operandsOf } from '../syntax/operands.js';
import type { Expression } from '../syntax/tree.js';
import { previewedOf, previewingOf } from './expressions.js';
import { Hole, UNKNOWN_HOLE } from './hole.js';
import type { Attempt, Previewing } from './previewing.js';
import { isContainer } from './spoiled.js';
/** The hole of a variable that brings its own preview, or else the worst that was met among the operands. */
export type Probed = Hole | 'operands-known' | 'operands-secret' | 'operands-unknown';

/** Goes through an expression that gave no value, part by part, for all its needs, faults and known operands. */
export class Probe {
  readonly #previewing: Previewing;

  constructor(
    private readonly frame: Frame,
    private readonly unit: Unit,
  ) {
    this.#previewing = previewingOf(frame);
  }

  inspect(node: Expression, how: Attempt): Probed {
    const slot = this.#slotOf(node);
    if (slot !== undefined) {
      const hole = new Hole(false, this.#previewing.previewOfSlot(slot, how));
      this.#previewing.gaps.operands.add({ name: pathOf(node), value: hole.preview ?? null, isSecret: false });
      return hole;
    }
    if (node.typename === 'Call') this.#spoilReceiver(node.callee);
    const values = this.#operands(node, how);
    const holes = values.filter((value) => value instanceof Hole);
    if (holes.length > 0) return holes.every(({ isSecret }) => isSecret) ? 'operands-secret' : 'operands-unknown';
    // It may have stopped at the first of several unknown members.
    if (node.typename !== 'Attribute' && node.typename !== 'Item') for (const value of values) this.#addNeedsOf(value);
    return 'operands-known';
  }

  #addNeedsOf(value: Value): void {
    const { previewer, gaps } = this.#previewing;
    if (isContainer(value) && !previewer.isView(value)) gaps.addNeeds(previewer.previewOf(value).gaps.needs);
  }

  /** What a plain path leads to, if all before its last step is known and in clear. */
  #slotOf(node: Expression): Slot | undefined {
    const { frame, unit } = this;
    if (frame.render.ownership) return undefined;
    const { value, isSecret } = this.#previewing.previewer.watch(() => {
      if (node.typename !== 'Attribute' && node.typename !== 'Item') return previewedOf(node, unit).variable?.(frame);
      const container = previewedOf(node.target, unit).read(frame);
      const key = node.typename === 'Item' ? previewedOf(node.key, unit).read(frame) : node.name;
      if (container instanceof Dict) return container.slot(key);
      return Array.isArray(container) && typeof key === 'bigint' ? slotsOf(container).at(Number(key)) : undefined;
    });
    if (isSecret || !(value instanceof Lazy || isContainer(value))) return undefined;
    if (node.typename === 'Item') this.#operand(node.key, { source: undefined });
    return value;
  }

  #operands(node: Expression, how: Attempt): Value[] {
    const [first, ...rest] = operandsOf(node);
    if (!first) return [];
    const isChoice = node.typename === 'And' || node.typename === 'Or' || node.typename === 'InlineIf';
    if (!isChoice) return [first, ...rest].map((each) => this.#operand(each, this.#attemptFor(each, node, how)));
    const test = this.#operand(first, { ...how, undefinedIs: undefined });
    const holds = test instanceof Hole ? undefined : this.#previewing.previewer.watch(() => isTruthy(test)).value;
    if (holds === undefined)
      return [test, ...this.#previewing.possibly(() => rest.map((each) => this.#operand(each, how)))];
    const reached = node.typename === 'InlineIf' ? rest[holds ? 0 : 1] : holds === (node.typename === 'And') && rest[0];
    return reached ? [test, this.#operand(reached, how)] : [test];
  }

  #attemptFor(operand: Expression, node: Expression, how: Attempt): Attempt {
    if (how.undefinedIs === 'tolerated') return how;
    if (node.typename === 'PluginCall' && acceptsUndefined(this.unit.environment.plugins[node.kind](node.name)))
      return { ...how, undefinedIs: operand === node.input ? 'tolerated' : 'possible' };
    const mayGoUnread =
      /^(?:List|Tuple|Dict)$/.test(node.typename) || (node.typename === 'Call' && operand !== node.callee);
    return mayGoUnread ? { ...how, undefinedIs: 'possible' } : how;
  }

  #operand(node: Expression, outer: Attempt): Value {
    const previewing = this.#previewing;
    const how = { ...outer, source: this.unit.sourceOf(node) };
    const { read, isWhole } = previewedOf(node, this.unit);
    const value = previewing.attempt(() => defined(read(this.frame)), how);
    if (value instanceof Hole) {
      const probed = this.inspect(node, how);
      return probed === 'operands-unknown' ? UNKNOWN_HOLE : value;
    }
    previewing.spoiled.spoilByCall(value, previewing.rehearsal as Hole);
    const operand = value instanceof BoundMethod ? value.receiver : value;
    const isData = typeof operand !== 'object' || (isContainer(operand) && !previewing.previewer.isView(operand));
    if (isData && node.typename !== 'Literal' && (isWhole || isContainer(operand)))
      previewing.gaps.operands.add({ name: pathOf(node), value: operand, isSecret: false });
    return value;
  }

  /** Where the receiver of `append` and its kin is not known, the nearest container around it is spoiled. */
  #spoilReceiver(callee: Expression): void {
    if (callee.typename !== 'Attribute' || !MUTATOR_NAMES.has(callee.name)) return;
    const { previewer, spoiled, rehearsal } = this.#previewing;
    let node: Expression | undefined = callee.target;
    for (; node; node = operandsOf(node)[0]) {
      const { evaluate } = previewedOf(node, this.unit);
      const { value } = previewer.watch(() => evaluate(this.frame));
      if (value instanceof Hole && node.typename === 'Symbol') spoiled.spoilAll(rehearsal as Hole);
      else if (isContainer(value)) spoiled.spoil(value, rehearsal as Hole);
      if (value !== undefined && !(value instanceof BoundMethod)) return;
    }
  }
}
