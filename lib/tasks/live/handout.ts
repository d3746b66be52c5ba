import { isInclude } from '../../project/playbook/task.js';
import { Dict } from '../../python/dict.js';
import { applyNoLog } from '../fields/no-log.js';
import type { Invocation } from '../invocation.js';
import type { TaskPayload } from '../payload.js';
import type { Shipment, Shipments } from './shipments.js';

/** A payload that is waiting for an executor. */
export interface Handout {
  readonly payload: TaskPayload;
  /** From 1. */
  readonly attempt: number;
  readonly delaySeconds: number | undefined;
  readonly shipment: Shipment | undefined;
  /** How many hosts may run the task at once. */
  readonly throttle: number;
}

/** The run itself sees to these. An executor that honoured them too would retry each of the run's retries. */
const OPTIONS_OF_THE_RUN: readonly unknown[] = ['retries', 'delay', 'throttle'];

export function isForExecutor({ status, local, action }: TaskPayload): boolean {
  return status === 'ready' && !local && !isInclude(action);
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
  const throttle = Number(payload.options?.get('throttle') ?? 0);
  const options = payload.options?.entries().filter(([name]) => !OPTIONS_OF_THE_RUN.includes(name));
  payload.options = options?.length ? new Dict(options) : undefined;
  applyNoLog(invocation);
  const { shipment } = packed;
  return { payload, attempt, delaySeconds, shipment, throttle: throttle > 0 ? throttle : Number.POSITIVE_INFINITY };
}
