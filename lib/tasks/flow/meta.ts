import type { Source } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import type { Need } from '../../diagnostics/unknown.js';
import { mergeNeeds } from '../../diagnostics/unknown.js';
import { addProviso } from '../../eval/session.js';
import { HostFacts } from '../../hosts/host-facts.js';
import type { Task } from '../../project/playbook/nodes.js';
import { toText } from '../../python/text.js';
import { applyEffect } from '../effects.js';
import { Invocation } from '../invocation.js';
import { anythingMayBeSet } from '../outcome.js';
import { previewPayload, skippedPreview } from '../payload-preview.js';
import type { Walk } from '../run.js';
import { type Batch, beginStep, hostOf, needsOfCourse, type Position } from './batch.js';
import { clearHostErrors } from './clear-host-errors.js';
import { flushHandlers } from './flush.js';
import { resetConnections } from './reset-connection.js';
import type { Halt, Runner } from './runner.js';
import { emit } from './step.js';

/** The hosts for which the condition holds, each with what that depends on. */
type Affected = ReadonlyMap<Runner, readonly Need[]>;

interface MetaAction {
  /** Whether the first host's condition decides for all. */
  readonly isCollective?: boolean;
  act?(batch: Batch, affected: Affected, position: Position, source: Source): void;
  /** For one that runs tasks. */
  walk?(batch: Batch, affected: Affected, position: Position): Walk;
}

function halt(affected: Affected, how: Halt, extent: object): void {
  for (const [runner, needs] of affected) {
    if (needs.length > 0) runner.beginDoubt(extent, needs);
    else runner.halt = how;
  }
}

/** A host that ends in a block or an include of the outermost `rescue` runs no later play (end-deep-in-a-rescue). */
function end(
  { run, scopes, forcesHandlers }: Batch,
  affected: Affected,
  { nesting, outermostRescue = nesting }: Position,
): void {
  halt(affected, 'ended', scopes);
  if (nesting <= outermostRescue || forcesHandlers) return;
  for (const [runner, needs] of affected) {
    if (runner.waitsAt) continue;
    if (needs.length === 0) runner.isOut = true;
    else applyEffect(anythingMayBeSet(needs), [runner.name], run);
  }
}

function forAll({ runners }: Batch, affected: Affected): Affected {
  const [needs] = affected.values();
  return new Map(needs ? runners.filter((runner) => runner.halt === undefined).map((runner) => [runner, needs]) : []);
}

const NOTHING: MetaAction = {};

const MAY_HAVE_CHANGED = {
  code: 'unsupported',
  message: 'an earlier task may have changed the inventory, so all that follows refresh_inventory is provisional',
} as const;

const ACTIONS = new Map<string, MetaAction>(
  Object.entries({
    noop: NOTHING,
    reset_connection: NOTHING,
    refresh_inventory: {
      isCollective: true,
      act({ run }, affected, position, source) {
        const [runner] = affected.keys();
        const { session } = run.fleet;
        if (!runner || run.live || session.project.unopened.writeCount === 0) return;
        addProviso(session, 'variables', needsOfCourse(runner, position, source));
        session.project.warn({ ...MAY_HAVE_CHANGED, source });
      },
    },
    flush_handlers: {
      walk: (batch, affected, position) => flushHandlers(batch, [...affected.keys()], position, affected),
    },
    end_host: {
      act(batch, affected, position) {
        end(batch, affected, position);
        batch.rosterChanged();
      },
    },
    end_role: {
      act(_, affected, { role }) {
        if (!role) throw new VarforgeError('syntax', 'end_role is outside any role');
        halt(affected, 'role-ended', role);
      },
    },
    end_batch: {
      isCollective: true,
      act: (batch, affected, position) => end(batch, forAll(batch, affected), position),
    },
    end_play: {
      isCollective: true,
      act(batch, affected, position) {
        const [needs] = affected.values();
        end(batch, forAll(batch, affected), position);
        if (needs?.length === 0) batch.stop = 'play';
        else if (needs) for (const runner of batch.everyone.values()) runner.beginDoubt(batch.scopes, needs);
      },
    },
    clear_facts: {
      isCollective: true,
      act(batch, affected) {
        const { fleet } = batch.run;
        for (const [{ name }, needs] of forAll(batch, affected)) {
          const { facts } = fleet.stateOf(name);
          fleet.changeState(name, {
            facts:
              needs.length > 0 ? facts.awaiting({ needs, covers: () => false, replaces: () => true }) : HostFacts.NONE,
          });
        }
      },
    },
    clear_host_errors: {
      isCollective: true,
      act(batch, affected, position, source) {
        if (affected.size > 0) clearHostErrors(batch, position, source);
      },
    },
  } satisfies Record<string, MetaAction>),
);

/** What the action would have done is left out, so all that follows it is provisional. */
function emitProvisionalSkip({ run }: Batch, invocation: Invocation, reached: readonly Runner[]): void {
  const { payload, proviso } = invocation;
  Object.assign(payload, { status: 'deferred', needs: proviso, preview: skippedPreview() });
  for (const { name } of reached) run.fleet.layerToChange(name, 'set-fact').addProviso(proviso);
  emit(invocation);
}

/** `meta` has a payload only where it is deferred. A fault in its condition stops the whole run. */
export function* runMeta(batch: Batch, task: Task, runners: readonly Runner[], position: Position): Walk {
  const name = toText(task.action.inline.get('_raw_params') ?? task.action.inline.get('free_form') ?? '').trim();
  const action = ACTIONS.get(name);
  if (!action) {
    throw new VarforgeError('syntax', `there is no meta action '${name}'`, {
      source: task.source,
      hint: didYouMean(name, ACTIONS.keys()),
    });
  }
  if (name === 'reset_connection') yield* resetConnections(batch, task, runners, position);
  if (action === NOTHING) return;
  const step = beginStep(batch, task, position);
  const affected = new Map<Runner, readonly Need[]>();
  for (const runner of action.isCollective ? runners.slice(0, 1) : runners) {
    const invocation = new Invocation(step, { host: hostOf(batch, runner), tiers: [], doubt: runner.doubt });
    const { payload, draft, proviso } = invocation;
    const doubt = mergeNeeds(invocation.doubt, proviso);
    if (invocation.refutedBy !== undefined) {
      if (proviso.length === 0) continue;
      emitProvisionalSkip(batch, invocation, action.isCollective ? batch.runners : [runner]);
      if (name === 'end_host') {
        addProviso(batch.run.fleet.session, 'roster', proviso);
        batch.rosterChanged();
      }
      continue;
    }
    const [fault] = doubt.length === 0 ? draft.faults : [];
    if (fault) step.run.policy.onFatal(fault);
    if (!fault) affected.set(runner, doubt);
    Object.assign(payload, {
      status: fault ? 'failed' : 'deferred',
      needs: doubt,
      faults: draft.faults,
      args: task.action.inline,
    });
    if (doubt.length > 0 && !step.run.live) payload.preview = previewPayload(invocation, { slots: task.action.inline });
    if (fault || doubt.length > 0) emit(invocation);
  }
  locating(task.source, () => action.act?.(batch, affected, position, task.source));
  if (action.walk) yield* action.walk(batch, affected, position);
}
