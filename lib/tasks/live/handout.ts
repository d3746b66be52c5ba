import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { requireFile } from '../../plugins/search-path.js';
import { isInclude } from '../../project/playbook/task.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import { applyNoLog } from '../fields/no-log.js';
import type { Invocation } from '../invocation.js';
import type { TaskPayload } from '../payload.js';
import { withConfiguredVariables } from './configured-variables.js';
import { octalMode, type Shipment, type Shipments } from './shipments.js';

/** A payload that is waiting for an executor. */
export interface Handout {
  readonly payload: TaskPayload;
  /** From 1. */
  readonly attempt: number;
  readonly delaySeconds: number | undefined;
  readonly shipment: Shipment | undefined;
  /** Whether a secret is in its files, or in an option that the run has taken out. */
  readonly hasOtherSecret: boolean;
  /** How many hosts may run the task at once. */
  readonly throttle: number;
}

/** The run itself sees to these. An executor that honoured them too would retry each of the run's retries. */
const OPTIONS_OF_THE_RUN: readonly unknown[] = ['retries', 'delay', 'throttle'];

export function isForExecutor({ status, local, action }: TaskPayload): boolean {
  return status === 'ready' && !local && !isInclude(action);
}

/** A template goes out as its content, so an executor has no file whose mode it could preserve. */
function settlePreservedMode({ payload, draft: { scope } }: Invocation): void {
  if (payload.content === undefined || payload.args?.get('mode') !== 'preserve') return;
  const { files, unopened } = scope.place.session.project;
  const name = toText(withoutSecrets(payload.args.get('src') ?? ''));
  const path = requireFile({ files, unopened, searchPath: () => scope.place.searchPath }, 'templates', name);
  payload.args = payload.args.copy().set('mode', octalMode(files, path));
}

/** Nothing after a setback with its files, which the invocation's draft then holds. */
export function handoutOf(
  invocation: Invocation,
  shipments: Shipments,
  { attempt, delaySeconds }: Pick<Handout, 'attempt' | 'delaySeconds'>,
): Handout | undefined {
  const { payload, draft } = invocation;
  const packed = draft.field(() => ({ shipment: shipments.of(payload, draft.scope) }));
  if (!packed) return undefined;
  payload.target &&= withConfiguredVariables(payload.target, draft.scope.place.session.project.config);
  settlePreservedMode(invocation);
  const { shipment } = packed;
  const hasOtherSecret =
    holdsSecret(payload.options ?? null) || shipment?.files.some(({ isSecret }) => isSecret) === true;
  const throttle = Number(withoutSecrets(payload.options?.get('throttle') ?? 0));
  const options = payload.options?.entries().filter(([name]) => !OPTIONS_OF_THE_RUN.includes(name));
  payload.options = options?.length ? new Dict(options) : undefined;
  applyNoLog(invocation);
  return {
    payload,
    attempt,
    delaySeconds,
    shipment,
    hasOtherSecret,
    throttle: throttle > 0 ? throttle : Number.POSITIVE_INFINITY,
  };
}
