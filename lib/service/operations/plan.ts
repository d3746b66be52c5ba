import { Encoder } from '../../eval/encode.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Dict } from '../../python/dict.js';
import { runPlaybook } from '../../tasks/flow/playbook.js';
import type { WalkPolicy } from '../../tasks/policy.js';
import { AS_ANSIBLE } from '../../tasks/policy.js';
import { Recap } from '../../tasks/recap.js';
import { ResultBook, type ResultEntry } from '../../tasks/results.js';
import type { Listener, Run } from '../../tasks/run.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { selectHosts } from '../host-scopes.js';
import { PlannedFacts } from '../planned-facts.js';
import type { Call } from '../protocol/call.js';
import { PayloadEncoder } from '../protocol/payload-json.js';
import { type ResponseBody, ResponseWriter } from '../protocol/response-body.js';
import { saveFacts } from '../save-facts.js';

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

export async function planPlaybook(call: Call<'plan'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((fleet) => selectHosts(fleet, request));
  const { revision } = compilation.project.pin();
  const { answer, updates } = await compilation.compute((open) => {
    const fleet = open();
    const [writer, encoder] = [
      new ResponseWriter('{"payloads":['),
      new PayloadEncoder(new Encoder(fleet.session.reveal)),
    ];
    const saved = request.saveFacts ? new PlannedFacts(fleet) : undefined;
    let complete = true;
    const listener: Listener = {
      payload(payload, step) {
        saved?.payload(payload, step);
        complete &&= payload.status !== 'deferred';
        // Such a payload has no `error`, so nothing else would say why its host goes no further.
        if (payload.status === 'ready' || payload.status === 'skipped')
          for (const fault of payload.faults) fleet.session.project.warn(fault.toDiagnostic());
        writer.member(encoder.encode(payload));
      },
      ...(saved && { facts: (host, facts, setBy) => saved.facts(host, facts, setBy) }),
    };
    const recap = new Recap();
    runPlaybook({ ...newRun(call, backend, fleet, listener, AS_ANSIBLE), recap }, request.playbook);
    return {
      answer: writer.finish(']', { complete, hosts: recap.hosts, revision, ...compilation.trailer() }),
      updates: (complete && saved?.updates) || [],
    };
  });
  await saveFacts(updates, request, backend);
  return answer;
}
