// The course of a generated flow playbook: its modules in order, its recap, and whether it succeeds.
import { randomUUID } from 'node:crypto';
import { Varforge } from '../../lib/index.js';
import { FLOW_RESULTS } from './flow-project.js';

/** Hosts take one task together and in any order, so each run of one task's payloads is sorted. */
function orderOf(payloads): string[] {
  const steps = [];
  for (const { host, source, action, args } of payloads) {
    if (steps.at(-1)?.source !== source) steps.push({ source, calls: [] });
    // In Ansible, `ansible_play_hosts` depends on which hosts happen to have finished the task.
    steps.at(-1).calls.push(`${source} ${host} ${args?._raw_params?.replace(/\[.*\]/, '') ?? action}`);
  }
  return steps.flatMap(({ calls }) => calls.sort());
}

export function courseOfAnsible({ error, payloads, hosts, exitStatus }) {
  if (error) return { isStopped: true };
  const order = orderOf(payloads.filter(({ connection }) => connection));
  return { order, hosts, state: exitStatus === 0 ? 'succeeded' : 'failed' };
}

export async function courseOfRun(project: string, selection: object) {
  const varforge = new Varforge({ environment: {} });
  const [run, handed] = [{ project, runId: randomUUID() }, []];
  const resultOf = ({ host, action }) =>
    FLOW_RESULTS.find((entry) => !entry.host || (entry.host === host && entry.action === action)).result;
  let status = await varforge.request('run.start', {
    ...run,
    inventory: ['hosts'],
    playbook: 'site.yml',
    ...selection,
  });
  while (status.state === 'running') {
    // The oracle notes a task's first attempt alone.
    handed.push(...status.next.filter(({ attempt }) => !attempt));
    const results = status.next.map((payload) => ({ id: payload.id, result: resultOf(payload) }));
    status = await varforge.request('run.next', { ...run, results });
  }
  if (status.cause) return status.cause.code === 'unsupported' ? { isUnsupported: true } : { isStopped: true };
  const hosts = Object.entries(status.hosts).map(([host, { error: _error, ...counts }]) => [host, counts]);
  return { order: orderOf(handed), hosts: Object.fromEntries(hosts), state: status.state };
}
