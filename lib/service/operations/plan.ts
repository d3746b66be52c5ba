import { Encoder } from '../../eval/encode.js';
import { forEachHost } from '../../facts/bulk.js';
import { updateFacts } from '../../facts/update.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Dict } from '../../python/dict.js';
import { runPlaybook } from '../../tasks/flow/playbook.js';
import type { WalkPolicy } from '../../tasks/policy.js';
import { AS_ANSIBLE } from '../../tasks/policy.js';
import { ResultBook, type ResultEntry } from '../../tasks/results.js';
import type { Listener, Run } from '../../tasks/run.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { selectHosts } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { payloadJson } from '../protocol/payload-json.js';
import { type ResponseBody, ResponseWriter } from '../protocol/response-body.js';
import { openFactCache } from './facts.js';

export function newRun(
  { request, data }: Call<'plan' | 'check' | 'diff' | 'explain'>,
  { onProgress }: Backend,
  fleet: Fleet,
  listener: Listener,
  policy: WalkPolicy,
): Run {
  const lossless = (data.get('results') ?? []) as Dict[];
  const entries = (request.results ?? []).map(
    (entry, index): ResultEntry => ({ ...entry, result: lossless[index]?.get('result') as Dict }),
  );
  const onStep = onProgress && ((number: number): void => onProgress('task', number));

  return { fleet, listener, results: new ResultBook(entries), policy, steps: 0, onStep };
}

/** One host's updates go in order, each through the cache's `set`. */
async function saveFacts(
  updates: ReadonlyMap<string, readonly Dict[]>,
  call: Call<'plan'>,
  backend: Backend,
): Promise<void> {
  const cache = await openFactCache(call.request, backend);
  const reading = await cache.get([...updates.keys()]);
  await forEachHost([...updates], backend.deadline, async ([host, list]) => {
    for (const [index, facts] of list.entries()) await updateFacts(cache, host, facts, index === 0 ? { reading } : {});
  });
}

export async function planPlaybook(call: Call<'plan'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((fleet) => selectHosts(fleet, request));
  const { answer, updates } = await compilation.compute((open) => {
    const fleet = open();
    const [writer, encoder] = [new ResponseWriter('{"payloads":['), new Encoder(fleet.session.reveal)];
    const saved = new Map<string, Dict[]>();
    let complete = true;
    const listener: Listener = {
      payload(payload) {
        complete &&= payload.status !== 'deferred';
        // Such a payload has no `error`, so nothing else would say why its host goes no further.
        if (payload.status === 'ready')
          for (const fault of payload.faults) fleet.session.project.warn(fault.toDiagnostic());
        writer.member(payloadJson(payload, encoder));
      },
      ...(request.saveFacts && {
        facts: (host: string, facts: Dict) => void saved.set(host, [...(saved.get(host) ?? []), facts]),
      }),
    };
    runPlaybook(newRun(call, backend, fleet, listener, AS_ANSIBLE), request.playbook);
    return {
      answer: writer.finish(']', { complete, ...compilation.trailer() }),
      updates: complete ? saved : new Map(),
    };
  });
  if (updates.size > 0) await saveFacts(updates, call, backend);
  return answer;
}
