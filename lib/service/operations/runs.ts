import { randomUUID } from 'node:crypto';
import { Budget, withBudget } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Backend } from '../backend.js';
import { checkMayReveal } from '../compilation.js';
import type { Call } from '../protocol/call.js';
import { type ResponseBody, respondWith } from '../protocol/response-body.js';
import { Journal } from '../runs/journal.js';
import type { Progress } from '../runs/progress.js';
import { saveRunFacts } from '../runs/run-facts.js';
import type { Access } from '../runs/run-fleet.js';
import { requestDigest, takeStart } from '../runs/start.js';
import { statusBody } from '../runs/status.js';
import { submit } from '../runs/submission.js';

const BEHIND = {
  code: 'vault',
  message: 'the run is further than this says, since it cannot be followed without its secrets',
  hint: 'Give the vault passwords.',
} as const;

type RunCall = Call<'run.start' | 'run.next' | 'run.get' | 'run.file'>;

async function findJournal({ request }: Call<'run.next' | 'run.get' | 'run.file'>, backend: Backend): Promise<Journal> {
  const journal = await Journal.find(await backend.runStore(request.project), request.runId);
  if (journal) return journal;
  throw new VarforgeError('not-found', `the project has no run '${request.runId}'`, {
    hint: 'A run is kept for seven days from its start.',
  });
}

async function accessOf({ request }: RunCall, backend: Backend): Promise<Access> {
  checkMayReveal(request, backend);
  const { project, vaultPasswords = [], env = {}, reveal = false } = request;
  const passwords = new Set([...vaultPasswords, ...(await backend.vaultPasswords(project))]);
  return { vaultPasswords: [...passwords], env, reveal, allowsReveal: backend.allowsReveal };
}

async function withRun<T>(
  call: RunCall,
  backend: Backend,
  journal: Journal,
  work: (progress: Progress) => Promise<T>,
): Promise<T> {
  return backend.warmRuns.use(journal, call.request.project, await accessOf(call, backend), backend, work);
}

/** Any call finishes the saving that a killed one began. */
async function statusOf(
  { request }: Call<'run.start' | 'run.next' | 'run.get'>,
  backend: Backend,
  progress: Progress,
): Promise<ResponseBody> {
  const refusals = await saveRunFacts(progress, request.project, backend);
  const options = {
    runId: progress.journal.runId,
    revision: progress.start.pin.revision,
    reveal: request.reveal ?? false,
    maxPayloads: request.maxPayloads,
    warnings: [...progress.takeWarnings(), ...refusals, ...(progress.isBehind ? [BEHIND] : [])],
  };
  return withBudget(new Budget(backend.limits), () => statusBody(progress.walk, options));
}

/** The id leads to the run only once it is known to start, so that a start that was refused can be corrected. */
async function createJournal(call: Call<'run.start'>, backend: Backend, draft: Journal): Promise<Journal> {
  await draft.write(0, ...(await takeStart(call, await accessOf(call, backend), backend)));
  await withRun(call, backend, draft, async ({ walk: { ending } }) => {
    if (ending?.state === 'failed' && ending.fault) throw ending.fault;
  });
  return draft.publish();
}

export async function startRun(call: Call<'run.start'>, backend: Backend): Promise<ResponseBody> {
  const { project, runId = randomUUID() } = call.request;
  const [store, digest] = [await backend.runStore(project), requestDigest(call)];
  const journal =
    (await Journal.find(store, runId)) ?? (await createJournal(call, backend, Journal.draft(store, runId, digest)));
  if (journal.pointer.requestDigest !== digest) {
    throw new VarforgeError('conflict', `run '${runId}' was started with another request`, {
      hint: 'Choose a new `runId`, or go on with that run through `run.get`.',
    });
  }
  return withRun(call, backend, journal, (progress) => statusOf(call, backend, progress));
}

export async function advanceRun(call: Call<'run.next'>, backend: Backend): Promise<ResponseBody> {
  return withRun(call, backend, await findJournal(call, backend), async (progress) => {
    await submit(call, progress, backend);
    return statusOf(call, backend, progress);
  });
}

export async function getRun(call: Call<'run.get'>, backend: Backend): Promise<ResponseBody> {
  return withRun(call, backend, await findJournal(call, backend), (progress) => statusOf(call, backend, progress));
}

export async function getRunFile(call: Call<'run.file'>, backend: Backend): Promise<ResponseBody> {
  const { path, sha256, reveal } = call.request;
  const file = await withRun(call, backend, await findJournal(call, backend), async ({ walk }) =>
    walk.live.shipments.find(path, sha256),
  );
  if (!file) {
    throw new VarforgeError('not-found', `no payload of the run has named the file '${path}'`, {
      hint: "Use a `path` from a payload's `files`, and give the run's `vaultPasswords`.",
    });
  }
  if (file.isSecret && !reveal)
    throw new VarforgeError('forbidden', `'${path}' is a secret`, { hint: 'Ask with `reveal`.' });
  return respondWith({ base64: Buffer.from(file.read()).toString('base64') });
}
