import { randomBytes, randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { localBackend } from '../../../lib/adapters/local-backend.js';
import { DynamoRunStore } from '../../../lib/adapters/runs/dynamo-store.js';
import { FileRunStore } from '../../../lib/adapters/runs/file-store.js';
import { createRunTable } from '../../../lib/adapters/runs/run-table.js';
import { Bucket } from '../../../lib/adapters/s3/bucket.js';
import { VarforgeError } from '../../../lib/diagnostics/errors.js';
import { RUN_LIFETIME_MILLISECONDS } from '../../../lib/service/runs/store.js';
import { temporaryDirectory } from '../../support/directories.js';
import { dynamoClient, startDynamo } from '../../support/dynamo.js';
import { loseReply, startFaultProxy } from '../../support/fault-proxy.js';
import { playOf } from '../../support/plays.js';
import { commandOf, FAILED, runClient } from '../../support/runs.js';
import { startS3 } from '../../support/s3-server.js';

const [dynamo, s3] = await Promise.all([startDynamo(), startS3()]);
await createRunTable(dynamo.client, 'runs');
afterAll(() => Promise.all([dynamo.close(), s3.close()]));
afterEach(() => void vi.useRealTimers());

const inDynamo = (client = dynamo.client) =>
  new DynamoRunStore({ client, table: 'runs', bucket: new Bucket(s3.client, s3.bucket), project: randomUUID() });

const TWO_TASKS = {
  hosts: 'a\nb\nc\n',
  'site.yml': playOf('{command: one, register: r}', 'command: "two {{ r.stdout | default(0) | string | length }}"'),
};

/** Every call is a new process's, unless `isWarm`. */
function runOn(store, files = TWO_TASKS, { isWarm = false, backend = {} } = {}) {
  const fresh = () => ({ ...localBackend({}), runStore: async () => store, ...backend });
  const warm = fresh();
  return runClient(temporaryDirectory(files), () => (isWarm ? warm : fresh()));
}

/** Fails as a killed process would stop: just before or just after one of the writes that it is given. */
function killer(at: number) {
  let moment = 0;
  const pass = () => {
    if (moment++ === at) throw new VarforgeError('unavailable', 'killed');
  };
  const guard = (target, name: string) =>
    new Proxy(target, {
      get: (_, key) => {
        if (key !== name) return typeof target[key] === 'function' ? target[key].bind(target) : target[key];
        return async (...args) => {
          pass();
          const outcome = await target[name](...args);
          pass();
          return outcome;
        };
      },
    });
  return { guard, hasStruck: () => moment > at };
}

describe.each([
  ['files', () => new FileRunStore(join(temporaryDirectory(), 'runs'))],
  ['DynamoDB and S3', () => inDynamo()],
])('runs in %s', (_, newStore) => {
  it('takes the same result again, and refuses another or a made-up one without storing any of the call', async () => {
    const client = runOn(newStore());
    const [a, b] = (await client.start()).next;
    const status = await client.send([a], { rc: 0, stdout: 'x' });
    expect(status.next.map(commandOf)).toEqual(['b one', 'c one']);
    expect(await client.send([a], { stdout: 'x', rc: 0 })).toEqual(status);
    expect((await client.send([b, a], FAILED)).error.code).toBe('conflict');
    expect((await client.send([b, { id: 'made-up' }])).error.code).toBe('bad-request');
    expect((await client.send([{ id: 'a/0.tasks.1' }])).error.code).toBe('bad-request');
    expect((await client.ask('run.next', { answers: { 'pipe:date': 'x' } })).error.code).toBe('bad-request');
    expect(await client.ask('run.get')).toEqual(status);
  });

  it('does not take a repeated answer for the next asking', async () => {
    const task = `command: "{{ lookup('pipe', 'cat v') }}"`;
    const client = runOn(newStore(), { hosts: 'a', 'site.yml': playOf(task, task) });
    const [{ key }] = (await client.start()).needs;
    await client.send((await client.ask('run.next', { answers: { [key]: 'old' } })).next);
    expect((await client.ask('run.next', { answers: { [key]: 'old' } })).state).toBe('blocked');
    expect((await client.ask('run.next', { answers: { [key]: 'new' } })).error.code).toBe('conflict');
  });

  it('starts once, however many calls race, and refuses another request under the same id', async () => {
    const client = runOn(newStore(), { hosts: 'a', 'site.yml': playOf('command: "{{ 999999 | random }}"') });
    const statuses = await Promise.all(Array.from({ length: 5 }, () => client.start()));
    expect(new Set(statuses.map(({ next }) => commandOf(next[0]))).size).toBe(1);
    await client.send(statuses[0].next);
    expect((await client.start()).state).toBe('succeeded');
    expect((await client.start({ tags: ['x'] })).error.code).toBe('conflict');
  });

  it('leaves the id free after a start that was refused', async () => {
    const client = runOn(newStore());
    expect((await client.start({ playbook: 'absent.yml' })).error.code).toBe('not-found');
    expect((await client.ask('run.get')).error.code).toBe('not-found');
    expect((await client.start()).state).toBe('running');
  });

  it.each([true, false])('loses none of the results that race, large or small (warm: %s)', async (isWarm) => {
    const client = runOn(newStore(), TWO_TASKS, { isWarm });
    const { next } = await client.start();
    const outputs = [1, 10, 300_000].map((bytes) => randomBytes(bytes).toString('hex'));
    const sent = await Promise.all([0, 1, 2, 0, 1, 2].map((at) => client.send([next[at]], { stdout: outputs[at] })));
    expect(sent.map((status, at) => status.next.some(({ id }) => id === next[at % 3].id))).not.toContain(true);
    expect((await client.ask('run.get')).next.map(commandOf)).toEqual(['a two 2', 'b two 20', 'c two 600000']);
  });

  it('lets exactly one of two different results win', async () => {
    const client = runOn(newStore());
    const [a] = (await client.start()).next;
    const sent = await Promise.all([{}, FAILED].map((result) => client.send([a], result)));
    expect(sent.map(({ error }) => error?.code).sort()).toEqual(['conflict', undefined]);
  });

  it('goes on, and saves every fact, wherever a process is killed', async () => {
    const files = { hosts: 'a', 'site.yml': playOf('setup:', 'set_fact: {kept: 2, cacheable: true}', 'command: end') };
    for (let at = 0; ; at++) {
      const { guard, hasStruck } = killer(at);
      const factCache = async (...args) => guard(await localBackend({}).factCache(...args), 'set');
      const client = runOn(guard(newStore(), 'write'), files, { isWarm: at % 4 < 2, backend: { factCache } });
      const insist = async (call) => ((status) => (status.error ? call() : status))(await call());
      const ran = [];
      let status = await insist(() => client.start({ saveFacts: true }));
      while (status.state === 'running') {
        const { next } = status;
        ran.push(...next.map(commandOf));
        status = await insist(() =>
          client.send(next, next[0].action === 'setup' ? { ansible_facts: { found: 1 } } : {}),
        );
      }
      expect([ran, status.state]).toEqual([['a setup', 'a end'], 'succeeded']);
      const { hosts } = await client.ask('facts.get', { runId: undefined, hostNames: ['a'] });
      expect(hosts.a.facts).toEqual({ found: 1, kept: 2 });
      if (!hasStruck()) return expect(at).toBeGreaterThan(10);
    }
  });

  it('forgets a run after its lifetime, and starts afresh under the same id', async () => {
    const client = runOn(newStore(), TWO_TASKS, { isWarm: true });
    await client.drive();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + RUN_LIFETIME_MILLISECONDS + 60_000 });
    expect((await client.ask('run.get')).error.code).toBe('not-found');
    expect((await client.start()).next.map(commandOf)).toEqual(['a one', 'b one', 'c one']);
  });
});

it("saves a host's facts when its result comes, before the other hosts have theirs", async () => {
  const client = runOn(inDynamo(), { hosts: 'a\nb', 'site.yml': playOf('setup:') });
  await client.send((await client.start({ saveFacts: true })).next.slice(0, 1), { ansible_facts: { x: 1 } });
  expect(Object.keys((await client.ask('facts.list', { runId: undefined })).hosts)).toEqual(['a']);
});

it('reads only what is new in a warm process, and pages `next`', async () => {
  const store = inDynamo();
  const read = vi.spyOn(store, 'read');
  const client = runOn(store, TWO_TASKS, { isWarm: true });
  let status = await client.start({ maxPayloads: 2 });
  expect(status.next.map(commandOf)).toEqual(['a one', 'b one']);
  read.mockClear();
  while (status.state === 'running') status = await client.send(status.next.slice(0, 1));
  const journalReads = read.mock.settledResults.filter((_, at) => read.mock.calls[at][0].startsWith('journal'));
  expect(journalReads.map(({ value }) => value)).toEqual(Array(6).fill([]));
});

it('goes on with a replay that did not fit in one call, and shows nothing half replayed', async () => {
  const first = runOn(inDynamo(), { hosts: 'a', 'site.yml': playOf(...Array(12).fill('ping:')) }, { isWarm: true });
  const { hosts } = await first.drive();
  const cold = { ...localBackend({}), runStore: first.backendFor().runStore };
  // Each reading of the clock takes a second, and a call has 40.
  let now = Date.now();
  vi.spyOn(Date, 'now').mockImplementation(() => (now += 1000));
  onTestFinished(() => void vi.restoreAllMocks());
  const client = runClient(first.project, () => ({ ...cold, deadline: now + 40_000 }));
  const answers = [await client.ask('run.get')];
  while (answers.at(-1).error && answers.length < 12) answers.push(await client.ask('run.get'));
  expect(new Set(answers.slice(0, -1).map(({ error }) => error.code))).toEqual(new Set(['unavailable']));
  expect(answers.at(-1)).toMatchObject({ state: 'succeeded', hosts });
});

it('stores a result once where the reply to its write is lost', async () => {
  const proxy = await startFaultProxy(dynamo.endpoint);
  const client = runOn(inDynamo(dynamoClient(proxy.endpoint)));
  proxy.inject(loseReply, {
    on: () => proxy.requests.at(-1).operation === 'PutItem' && proxy.requests.at(-2)?.operation !== 'PutItem',
  });
  expect(await client.drive()).toMatchObject({ state: 'succeeded', hosts: { a: { ok: 2 } } });
  await proxy.close();
});

it('keeps its files to their owner, and deletes the expired ones when a run starts', async () => {
  const directory = join(temporaryDirectory(), 'runs');
  const client = runOn(new FileRunStore(directory));
  await client.drive();
  const before = readdirSync(directory).filter((name) => name !== '.gitignore');
  expect([directory, join(directory, before[0], '0.gz')].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + RUN_LIFETIME_MILLISECONDS + 60_000 });
  await client.start({ runId: 'r2' });
  expect(readdirSync(directory).filter((name) => before.includes(name))).toEqual([]);
});
