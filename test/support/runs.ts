import { localBackend } from '../../lib/adapters/local-backend.js';
import { execute } from '../../lib/service/execute.js';
import { temporaryDirectory } from './directories.js';

export const FAILED = { failed: true, rc: 1, msg: 'no' };

export const commandOf = ({ host, action, args }) => `${host} ${args?._raw_params ?? action}`;

/**
 * The calls of one run of `site.yml`.
 * @param backendFor Gives the backend of each call. One that is new each time stands for a new process.
 */
export function runClient(project: string, backendFor, everyCall = {}) {
  const ask = async (op: string, fields = {}) =>
    JSON.parse((await execute({ op, project, runId: 'r1', ...everyCall, ...fields }, backendFor())).text());
  const client = {
    project,
    backendFor,
    ask,
    start: (fields = {}) => ask('run.start', { inventory: ['hosts'], playbook: 'site.yml', ...fields }),
    send: (payloads, result = {}) => ask('run.next', { results: payloads.map(({ id }) => ({ id, result })) }),

    /** Runs whatever `next` holds, and answers whatever has a key. */
    async drive(resultOf = (_payload) => ({}), { answer = undefined, ...fields } = {}) {
      const [handed, pages] = [[], []];
      let status = await client.start(fields);
      for (;;) {
        const needs = answer ? (status.needs ?? []).filter(({ key }) => key) : [];
        if (status.state !== 'running' && needs.length === 0) return { ...status, handed, pages };
        handed.push(...status.next);
        if (status.next.length > 0) pages.push(status.next.map(commandOf));
        status = await ask('run.next', {
          results: status.next.map((payload) => ({ id: payload.id, result: resultOf(payload) })),
          answers: Object.fromEntries(needs.map((need) => [need.key, answer(need)])),
        });
      }
    },
  };
  return client;
}

/** A run in a directory of its own, with the one host `a` unless `files` has `hosts`. */
export function localRun(files, { isWarm = true, ...everyCall } = {}) {
  const warm = localBackend({});
  return runClient(temporaryDirectory({ hosts: 'a\n', ...files }), () => (isWarm ? warm : localBackend({})), everyCall);
}
