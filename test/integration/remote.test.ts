import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import jsonata from 'jsonata';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { parse } from 'yaml';
import { ROOT, varforge } from '../support/cli.js';
import { temporaryDirectory, writeFiles } from '../support/directories.js';
import { jsonError, jsonReply, loseReply, startFaultProxy } from '../support/fault-proxy.js';
import { startStack } from '../support/stack.js';

const stack = await startStack();
const compile = await stack.startFunction('compile');
const lambda = await startFaultProxy(compile.endpoint);
afterAll(() => lambda.close());

const FILES = {
  'ansible.cfg': '[defaults]\ninventory = hosts\n',
  hosts: '[web]\nweb[0001:4100]\n',
  'group_vars/web.yml': 'port: 80\nlucky: "{{ 1000 | random }}"\n',
};

beforeEach(lambda.reset);

function remote(command: string, project = 'big') {
  return stack.cli(`${command} -C ${project} --remote compile`, { env: { AWS_ENDPOINT_URL_LAMBDA: lambda.endpoint } });
}

const shardCount = () => lambda.requests.filter(({ body }) => JSON.parse(JSON.parse(body).json).shard).length;

it('fans out, and the shards together equal the whole', async () => {
  const cwd = temporaryDirectory(FILES);
  await stack.publish(cwd, 'big');
  const { stdout } = await remote('vars --json --seed 1');
  expect(shardCount()).toBe(3);
  expect(stdout).toBe((await varforge('vars --json --seed 1', { cwd })).stdout);
});

it('groups a diff between revisions over its shards', async () => {
  const cwd = temporaryDirectory(FILES);
  const base = await stack.publish(cwd, 'big');
  writeFiles(cwd, { 'group_vars/web.yml': FILES['group_vars/web.yml'].replace('80', '81') });
  await stack.publish(cwd, 'big');
  const { stdout, status } = await remote(`diff ${base} --shards 4`);
  expect([status, shardCount()]).toEqual([1, 4]);
  expect(stdout).toContain('variable port on all 4,100 hosts');
  expect(stdout).toContain('1 variable changes.');
});

it('finishes under a concurrency of 10, although a shard fails and a reply is lost', async () => {
  const cwd = temporaryDirectory({ ...FILES, hosts: '[web]\nweb[01:60]\n' });
  await stack.publish(cwd, 'big');
  const throttle = jsonError(429, 'TooManyRequestsException');
  let [running, throttled] = [0, 0];
  lambda.inject(loseReply, { times: 1 });
  lambda.inject(async () => jsonReply(200, { json: '{"error":{"code":"unavailable"}}' }), { times: 1 });
  lambda.inject(async (seen, forward) => {
    if (running === 10) return throttle(seen, forward).finally(() => throttled++);
    running++;
    while (throttled === 0) await setTimeout(10);
    return forward().finally(() => running--);
  });
  const { stdout } = await remote('vars --json --seed 1 --shards 30');
  expect(stdout).toBe((await varforge('vars --json --seed 1', { cwd })).stdout);
});

it('follows a link to a large answer', async () => {
  await stack.publish(temporaryDirectory(FILES), 'big');
  const { stdout } = await remote("render {{'x'*7000000}} -l web0001 --json");
  expect(JSON.parse(stdout).hosts.web0001[0].value).toHaveLength(7_000_000);
});

it("reports the function's error", async () => {
  expect(await remote('inventory', 'nowhere')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no project'),
  });
});

it('answers the shards that the Distributed Map example asks for', async () => {
  const project = await stack.publish(temporaryDirectory(FILES), 'big');
  const template = parse(readFileSync(join(ROOT, 'infra/distributed-map.yml'), 'utf8'));
  const { Items, ItemSelector } = template.Resources.StateMachine.Properties.Definition.States.Shards;
  const input = { shards: 3, request: { op: 'vars', project } };
  const Execution = { StartTime: '2026-01-01T00:00:00.000Z', Id: 'execution' };
  const evaluate = (text, Value) =>
    jsonata(text.slice(2, -2)).evaluate({}, { states: { input, context: { Execution, Map: { Item: { Value } } } } });
  const hosts = {};
  for (const index of await evaluate(Items)) {
    const { resultUrl } = await compile.invoke(await evaluate(ItemSelector, index));
    Object.assign(hosts, (await (await fetch(resultUrl)).json()).hosts);
  }
  expect(hosts).toEqual((await compile.invoke({ ...input.request, seed: Execution.Id })).hosts);
});
