import { checkDeadline } from '../../diagnostics/budget.js';
import { crashedAt } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { NO_NEEDS } from '../../diagnostics/unknown.js';
import { Unknown } from '../../formats/source-values.js';
import { type Block, mainTasks, type Node, type RoleBody, type Task } from '../../project/playbook/nodes.js';
import type { Walk } from '../run.js';
import { type Batch, needsOfCourse, type Position, within } from './batch.js';
import { doubtTheRest } from './failures.js';
import { runMeta } from './meta.js';
import { leavingBehind, type Runner, running, underDoubt } from './runner.js';
import { runStep } from './step.js';
import { isSelected, tagsOf } from './tags.js';

/** All hosts take each task before any takes the next, as in Ansible's linear strategy. */
export function* walk(batch: Batch, nodes: readonly Node[], runners: readonly Runner[], position: Position): Walk {
  for (const [index, node] of nodes.entries()) {
    const active = running(runners);
    if (active.length === 0) return;
    checkDeadline();
    const inner = within(position, index);
    if (node.kind === 'task') yield* walkTask(batch, node, active, inner);
    else if (node.kind === 'block') yield* walkBlock(batch, node, active, inner);
    else yield* walkRole(batch, node, active, inner);
  }
}

function isWanted({ run, scopes }: Batch, task: Task, { inHandler }: Position): boolean {
  const { tags, skipTags } = run.fleet.options;
  if (inHandler) return true;
  const own = tagsOf(task, scopes);
  // The tasks that it stands for may have any tags of their own.
  return (
    own === undefined ||
    isSelected(own, tags, skipTags) ||
    (task.unopened !== undefined && isSelected([...own, 'always'], tags, skipTags))
  );
}

function* walkTask(batch: Batch, task: Task, runners: readonly Runner[], position: Position): Walk {
  try {
    const wanted = isWanted(batch, task, position);
    batch.run.listener.reach?.(task, runners, wanted);
    if (wanted) yield* (task.action.name === 'meta' ? runMeta : runStep)(batch, task, runners, position);
  } catch (error) {
    throw crashedAt(error, task.source);
  }
}

function isFailing({ halt }: Runner): boolean {
  return halt === 'failing';
}

/** @param position The block's. */
function takesSection(runner: Runner, { isRescued, nesting }: Position): boolean {
  if (runner.missedSections === 0 || runner.setback?.position.nesting !== nesting) return true;
  runner.missedSections--;
  runner.isRescuable = isRescued;
  return false;
}

/**
 * A `rescue` that tags leave empty rescues nothing (rescue-left-out-by-tags). They never empty a role
 * (rescue-with-a-role-left-out).
 */
function isAnyLeft(batch: Batch, nodes: readonly Node[], position: Position): boolean {
  return nodes.some((node) =>
    node.kind === 'task'
      ? isWanted(batch, node, position)
      : node.kind !== 'block' || isAnyLeft(batch, node.tasks, position),
  );
}

function* walkBlock(batch: Batch, block: Block, runners: readonly Runner[], outer: Position): Walk {
  const nesting = outer.nesting + (block.always.length > 0 || block.isImport ? 2 : 1);
  const position = { ...outer, nesting, hasAlways: outer.hasAlways || isAnyLeft(batch, block.always, outer) };
  const hasRescue = isAnyLeft(batch, block.rescue, position);
  const stumbles = hasRescue ? runners.map((runner) => runner.stumbles) : [];
  const extent = {};
  yield* walk(batch, block.tasks, runners, hasRescue ? { ...position, isRescued: true, rescued: extent } : position);
  if (hasRescue) {
    const doubts = new Map<Runner, readonly Need[]>();
    for (const [index, runner] of runners.entries()) {
      const needs: readonly Need[] =
        runner.stumbles === stumbles[index]
          ? runner.doubtOf(extent)
          : needsOfCourse(runner, position, batch.scopes.play.source);
      if (needs.length > 0 && !isFailing(runner)) doubts.set(runner, needs);
      runner.endDoubt(extent);
    }
    yield* walkRescue(
      batch,
      block,
      runners,
      outer.nesting === 0 ? { ...position, outermostRescue: nesting } : position,
    );
    yield* exploreRescue(batch, block, doubts, position);
  }
  if (block.always.length === 0) return;
  const failing = runners.filter((runner) => isFailing(runner) && takesSection(runner, position));
  const wereRescuable = failing.map(({ isRescuable }) => isRescuable);
  for (const runner of failing) runner.halt = undefined;
  yield* walk(batch, block.always, runners, within({ ...outer, nesting }, 'always'));
  for (const [index, runner] of failing.entries()) {
    const isRescuable = wereRescuable[index] as boolean;
    if (runner.halt === undefined && (runner.isOut || isRescuable))
      [runner.halt, runner.isRescuable] = ['failing', isRescuable];
  }
}

const FAILS_LATE = {
  code: 'unsupported',
  message:
    'a failure in this rescue takes other hosts into it later, in an order that is not known, so the rest is provisional',
  hint: 'Put any_errors_fatal on the whole block.',
} as const;

function* walkRescue(batch: Batch, block: Block, runners: readonly Runner[], position: Position): Walk {
  const rescuedOf = (hosts: readonly Runner[]): Runner[] => {
    const rescued = hosts.filter((runner) => isFailing(runner) && runner.isRescuable && takesSection(runner, position));
    for (const runner of rescued) runner.halt = undefined;
    return rescued;
  };
  const others = running(runners);
  const rescued = rescuedOf(runners);
  const [first] = rescued;
  if (!first) return;
  // The others are still at the block's last task.
  const nesting = position.nesting + Number(block.tasks.at(-1)?.kind !== 'task');
  const inner = within(position, 'rescue');
  yield* leavingBehind(
    runners,
    rescued,
    { ...position, isRescued: true, nesting },
    walk(batch, block.rescue, rescued, inner),
  );
  const late = rescuedOf(others);
  if (late.length === 0) return;
  doubtTheRest(batch, first, inner, {
    ...FAILS_LATE,
    source: mainTasks(block.rescue)[0]?.source ?? batch.scopes.play.source,
  });
  yield* walk(batch, block.rescue, late, inner);
}

/** For a host that went on after a failure, or that may have failed, the `rescue` is something that may run too. */
function* exploreRescue(
  batch: Batch,
  block: Block,
  doubts: ReadonlyMap<Runner, readonly Need[]>,
  position: Position,
): Walk {
  const inner = within(position, 'rescue');
  for (const [runner, needs] of doubts) {
    const layer = batch.run.fleet.layerToChange(runner.name, 'set-fact');
    for (const name of ['ansible_failed_task', 'ansible_failed_result'])
      layer.define(name, { raw: new Unknown(needs) });
  }
  yield* underDoubt(doubts, (hosts) => walk(batch, block.rescue, hosts, inner));
}

/** A host runs a role once, unless it allows duplicates or all its tasks were skipped the first time. */
function* walkRole(batch: Batch, { role, tasks }: RoleBody, runners: readonly Runner[], position: Position): Walk {
  const work = batch.roleWork.get(role.identity) ?? new Map<Runner, readonly Need[]>();
  batch.roleWork.set(role.identity, work);
  const earlier = (runner: Runner): readonly Need[] | undefined =>
    role.allowsDuplicates ? undefined : work.get(runner);
  const entering = runners.filter((runner) => earlier(runner)?.length !== 0);
  const extent = {};
  for (const runner of entering) runner.beginDoubt(extent, earlier(runner) ?? NO_NEEDS);
  yield* walk(batch, tasks, entering, { ...position, role: extent });
  for (const runner of entering) {
    runner.endDoubt(extent);
    if (runner.halt === 'role-ended') runner.halt = undefined;
  }
}
