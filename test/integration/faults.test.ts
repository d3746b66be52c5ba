import { describe, expect, it, vi } from 'vitest';
import { temporaryDirectory, writeFiles } from '../support/directories.js';
import { jsonError, jsonReply, loseReply, replyWith, stall } from '../support/fault-proxy.js';
import { startStack } from '../support/stack.js';

const stack = await startStack();
const compile = await stack.startFunction('compile', { VARFORGE_AWS_TIMEOUT_MS: '1500' });
await stack.put('projects/small/hosts', 'a\nb\n');
await compile.invoke({ op: 'facts.set', project: 'small', facts: { a: { size: 1 }, b: { size: 2 } } });

const REQUEST = { op: 'render', project: 'small', inventory: ['hosts'], templates: ["{{ size | default('none') }}"] };
const ANSWER = { hosts: { a: [{ value: 1 }], b: [{ value: 2 }] }, oldestFact: expect.anything() };

const s3Error = (status, code) => replyWith({ status, body: `<Error><Code>${code}</Code></Error>` });

describe.each([
  ['S3 throttles', stack.s3, s3Error(503, 'SlowDown')],
  ['S3 fails', stack.s3, s3Error(500, 'InternalError')],
  ['S3 stalls', stack.s3, stall],
  ['DynamoDB throttles', stack.table, jsonError(400, 'ProvisionedThroughputExceededException')],
  ['DynamoDB fails', stack.table, jsonError(500, 'InternalServerError')],
  ['DynamoDB stalls', stack.table, stall],
])('when %s', (_, proxy, fault) => {
  it('once, the answer is right', async () => {
    proxy.inject(fault, { times: 1 });
    expect(await compile.invoke(REQUEST)).toEqual(ANSWER);
  });

  it('for good, the answer is `unavailable`, and the next one is right', async () => {
    proxy.inject(fault);
    expect(await compile.invoke(REQUEST)).toMatchObject({ error: { code: 'unavailable' } });
    proxy.reset();
    expect(await compile.invoke(REQUEST)).toEqual(ANSWER);
  });
});

it('takes a refusal of its own role for a fault of the service, which raises the alarm', async () => {
  stack.s3.inject(s3Error(403, 'AccessDenied'));
  expect(await compile.invoke(REQUEST)).toMatchObject({ error: { code: 'unavailable' } });
  await vi.waitFor(() => expect(compile.log()).toMatch(/AccessDenied.*"ServiceFaults":1/));
});

it('asks again for unprocessed keys', async () => {
  const putOff = async ({ body }) => jsonReply(200, { UnprocessedKeys: JSON.parse(body).RequestItems });
  stack.table.inject(putOff, { on: 'BatchGetItem', times: 2 });
  expect(await compile.invoke(REQUEST)).toEqual(ANSWER);
  expect(stack.table.requests.filter(({ operation }) => operation === 'BatchGetItem')).toHaveLength(3);
});

it('loses no fact among 30 racing writers, although replies to applied writes are lost', async () => {
  stack.table.inject(loseReply, { on: 'PutItem', times: 3 });
  const updates = Array.from({ length: 30 }, (_, index) => ({ [`key${index}`]: index }));
  const answers = await Promise.all(
    updates.map((c) => compile.invoke({ op: 'facts.set', project: 'small', facts: { c } })),
  );
  expect(answers.filter(({ error }) => error)).toEqual([]);
  const { hosts } = await compile.invoke({ op: 'facts.get', project: 'small', hostNames: ['c'] });
  expect(hosts.c.facts).toEqual(Object.assign({}, ...updates));
});

it('reads a prefix of more than 1,000 keys', async () => {
  const files = Array.from({ length: 1100 }, (_, n) => [`host_vars/h${n}.yml`, `n: ${n}\n`]);
  await stack.sync(temporaryDirectory({ hosts: 'h[0:1099]\n', ...Object.fromEntries(files) }), 'long');
  const { hosts } = await compile.invoke({ op: 'vars', project: 'long', inventory: ['hosts'] });
  expect(Object.values(hosts).map(({ vars }) => vars.n)).toEqual(files.map((_, n) => n));
});

it('answers from one whole revision when a publish lands during the read', async () => {
  const version = (n) => ({ hosts: `a first=${n}\n`, 'group_vars/all.yml': `second: ${n}\n` });
  const directory = temporaryDirectory(version(1));
  await stack.publish(directory, 'racing');
  async function publishFirst(_, forward) {
    writeFiles(directory, version(2));
    await stack.publish(directory, 'racing');
    return forward();
  }
  stack.s3.inject(publishFirst, { on: ({ method, url }) => method === 'GET' && url.includes('.tar.gz'), times: 1 });
  const ask = async () => (await compile.invoke({ op: 'vars', project: 'racing', inventory: ['hosts'] })).hosts.a.vars;
  expect(await ask()).toEqual({ first: 1, second: 1 });
  expect(await ask()).toEqual({ first: 2, second: 2 });
});
