import { expect, it, vi } from 'vitest';
import { SHOP } from '../support/cli.js';
import { jsonError } from '../support/fault-proxy.js';
import { startStack } from '../support/stack.js';

const stack = await startStack();
const refresh = await stack.startFunction('refresh', {
  VARFORGE_REFRESH: '[{"project": "shop", "factScope": "prod"}]',
});
const compile = await stack.startFunction('compile', {
  VARFORGE_REFRESH_FUNCTION: 'refresh',
  AWS_ENDPOINT_URL_LAMBDA: refresh.endpoint,
});
await stack.publish(SHOP, 'shop');

const SCHEDULE = { source: 'aws.scheduler', 'detail-type': 'Scheduled Event' };
const ADDRESS = { project: 'shop', factScope: 'prod' };
const drop = (host, facts) => stack.put(`facts/shop/prod/${host}`, JSON.stringify({ ansible_facts: facts }));
const factsOf = async (host) =>
  (await compile.invoke({ op: 'facts.get', ...ADDRESS, hostNames: [host] })).hosts[host]?.facts;

it('reads the drop folder on schedule, goes on past a bad file, and changes nothing the second time', async () => {
  await drop('web1', { ansible_processor_vcpus: 8, ansible_env: { TOKEN: 'hunter2' } });
  await drop('stranger', { ansible_processor_vcpus: 1 });
  await stack.put('facts/shop/prod/web2', '{"ansible_facts": hunter2');
  expect((await refresh.invoke(SCHEDULE)).refreshed).toMatchObject([
    { sources: { drop: { updated: 1, unmatched: 1, failed: 1 } } },
  ]);
  expect(await factsOf('web1')).toEqual({ ansible_processor_vcpus: 8 });
  expect((await refresh.invoke(SCHEDULE)).refreshed).toMatchObject([
    { sources: { drop: { updated: 0, unchanged: 1 } } },
  ]);
  expect(refresh.log()).not.toContain('hunter2');
});

it('fails, so that Lambda retries it, when the table is down, and the retry finishes', async () => {
  await drop('web3', { ansible_processor_vcpus: 2 });
  stack.table.inject(jsonError(500, 'InternalServerError'), { on: 'PutItem' });
  expect((await refresh.invoke(SCHEDULE)).errorMessage).toMatch(/not complete.*unavailable/);
  stack.table.reset();
  await refresh.invoke(SCHEDULE);
  expect(await factsOf('web3')).toEqual({ ansible_processor_vcpus: 2 });
});

it('is handed a `facts.refresh` request by the compile function', async () => {
  await drop('db1', { ansible_distribution: 'Debian' });
  expect((await compile.invoke({ op: 'facts.refresh', ...ADDRESS })).sources.drop.updated).toBeGreaterThan(0);
  expect(await factsOf('db1')).toEqual({ ansible_distribution: 'Debian' });
});

it('goes on after its caller has run out of time, and the caller is told so', async () => {
  await drop('web1', { ansible_processor_vcpus: 16 });
  let resume = () => {};
  const resumed = new Promise<void>((resolve) => {
    resume = resolve;
  });
  stack.table.inject((_seen, forward) => resumed.then(() => forward()), { on: 'PutItem' });
  expect(await compile.invoke({ op: 'facts.refresh', ...ADDRESS }, 1500)).toMatchObject({ sources: {}, running: true });
  resume();
  await vi.waitFor(async () => expect(await factsOf('web1')).toEqual({ ansible_processor_vcpus: 16 }), {
    timeout: 20_000,
  });
});
