import { Explainer } from '../../analysis/explanation.js';
import type { Explanation } from '../../analysis/responses.js';
import { type Source, splitSource } from '../../diagnostics/diagnostic.js';
import { Signal, VarforgeError } from '../../diagnostics/errors.js';
import { encodeText } from '../../eval/encode.js';
import type { Scope } from '../../eval/scope.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Task } from '../../project/playbook/nodes.js';
import { runPlaybook } from '../../tasks/flow/playbook.js';
import { AS_ANSIBLE } from '../../tasks/policy.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { hostScopes, selectHosts, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { Data, type ResponseBody, ResponseWriter, toJson } from '../protocol/response-body.js';
import { newRun } from './plan.js';

type Explain = (scope: Scope) => Explanation<Data>;

/** Ends a run that has nothing more to tell. */
class AllExplained extends Signal {}

/** The task above the line that was asked for is the likeliest to be meant. */
function noSuchTask(wanted: Source, met: Iterable<Source>): VarforgeError {
  const { path, line } = splitSource(wanted);
  const lines = [...met].map(splitSource).flatMap((other) => (other.path === path ? other.line : []));
  const nearest = lines.some((other) => other < line) ? Math.max(...lines.filter((other) => other < line)) : lines[0];
  const hint =
    nearest === undefined ? "Give the task's first line, as `plan` shows it." : `Did you mean ${path}:${nearest}?`;
  return new VarforgeError('not-found', `no host reaches a task at ${wanted}`, { hint });
}

/** Walks the playbook, and explains each host as it first meets the task. */
function explainAtTask(
  call: Call<'explain'>,
  backend: Backend,
  fleet: Fleet,
  wanted: Source,
  explain: Explain,
): Map<string, Explanation<Data>> {
  const { playbook } = call.request;
  if (playbook === undefined) throw new VarforgeError('bad-request', "'task' needs a 'playbook'");
  if (!/:\d+$/.test(wanted)) throw new VarforgeError('bad-request', `'task' must be path:line, not '${wanted}'`);
  const hosts = selectHosts(fleet, call.request).map(({ name }) => name);
  const waiting = new Set(hosts);
  const explained = new Map<string, Explanation<Data>>();
  const met = new Set<Source>();
  function visit({ source }: Task, host: string, scope: Scope): void {
    met.add(source);
    if (source !== wanted || !waiting.delete(host)) return;
    explained.set(host, explain(scope));
    if (waiting.size === 0) throw new AllExplained('every host is explained');
  }
  try {
    runPlaybook(newRun(call, backend, fleet, { visit, payload: () => undefined }, AS_ANSIBLE), playbook);
  } catch (error) {
    if (!(error instanceof AllExplained)) throw error;
  }
  if (!met.has(wanted)) throw noSuchTask(wanted, met);
  const error = { code: 'not-found', message: 'this host does not reach the task', source: wanted } as const;
  return new Map(hosts.map((host) => [host, explained.get(host) ?? { error, definitions: [], uses: {} }]));
}

export async function explainVariable(call: Call<'explain'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((fleet) => selectHosts(fleet, request));
  return compilation.compute((open) => {
    const fleet = open();
    const writer = new ResponseWriter('{"hosts":{');
    const explain: Explain = (scope) =>
      new Explainer(fleet, (value) => new Data(value)).explain({ scope, name: request.name, key: undefined });
    const write = (host: string, explanation: Explanation<Data>): void =>
      writer.member(`${encodeText(host)}:${toJson(explanation, fleet.session.reveal)}`);
    if (request.task === undefined) {
      const scopeOf = hostScopes(fleet, request);
      for (const host of withProgress(selectHosts(fleet, request), backend)) write(host.name, explain(scopeOf(host)));
    } else {
      for (const [host, explanation] of explainAtTask(call, backend, fleet, request.task, explain))
        write(host, explanation);
    }
    return writer.finish('}', compilation.trailer());
  });
}
