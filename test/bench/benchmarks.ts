import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { largeFactsOf } from './large-facts.mjs';
import { ANSIBLE, COMMAND, Fleet, measure, requestFile, scratchPath, VARFORGE } from './measure.js';
import { SCALING } from './scaling.js';
import { beside, figure, memory, row, time, versus } from './table.js';
import { measureWarm } from './warm-handler.js';

const [FEW, MORE, MANY] = [10, 30, 10_000];
const HOSTS_IN_A_WRITE = 200;

function remembered<Key, Result>(make: (key: Key) => Result): (key: Key) => Result {
  const known = new Map<Key, Result>();
  return (key) => known.get(key) ?? known.set(key, make(key)).get(key);
}

const ours = (request: string, runs = 3) => measure(VARFORGE, request, runs);
const fleetOf = remembered((hosts: number) => new Fleet(hosts));
const whole = remembered((op: 'vars' | 'plan') => ours(fleetOf(MANY).request(op)));

/** Throws where the answers differ. */
function requireEqual(...args: string[]): void {
  execFileSync('test/oracle/cases', args, { stdio: ['ignore', process.stderr, process.stderr] });
}

function eachHost(op: 'vars' | 'plan'): void {
  requireEqual('compare', fleetOf(FEW).request(op));
  const { seconds, kilobytes } = whole(op);
  const [low, high] = [FEW, MORE].map((hosts) => measure(ANSIBLE, fleetOf(hosts).request(op), op === 'vars' ? 3 : 1));
  const slope = (high.seconds - low.seconds) / (MORE - FEW);
  versus(`\`${op}\`, each host of 10,000 (${time(seconds)} in all)`, seconds / MANY, slope);
  memory(`\`${op}\`, 10,000 hosts`, kilobytes);
}

function kubespray(checkout: string): void {
  requireEqual('real', 'test/real/kubespray', checkout, 'plan');
  const request = requestFile('test/real/kubespray/plan.json', { project: resolve(checkout) });
  versus("kubespray's `plan`, cold process", ours(request).seconds, measure(ANSIBLE, request, 1).seconds);
}

async function oneHost(): Promise<void> {
  const fleet = fleetOf(MANY);
  const theirs = measure(ANSIBLE, fleet.request('one'), 3).seconds;
  versus('One host of 10,000, cold process', ours(fleet.request('one'), 7).seconds, theirs);
  const warm = await measureWarm(fleet.folder, fleet.request('one', { project: 'fleet' }));
  versus('One host of 10,000, warm handler', warm.seconds, theirs);
  row('S3 calls of a warm request on a published revision', figure(warm.s3Calls), '', '');
}

function load(): void {
  const start = (...args: string[]) => measure([process.execPath, ...args], devNull, 21).seconds;
  const bare = scratchPath('functions');
  cpSync('dist/functions', bare, { recursive: true });
  const folder = join(bare, 'compile');
  const bytes = readdirSync(folder).reduce((total, name) => total + statSync(join(folder, name)).size, 0);
  for (const name of readdirSync(folder)) if (name.endsWith('.cache')) rmSync(join(folder, name));
  const empty = start('--eval', '0');
  beside('Loading the `compile` bundle', start('dist/functions/compile.mjs'), 'an empty Node start', empty);
  beside('The same without its code cache', start(join(bare, 'compile.mjs')), 'an empty Node start', empty);
  row('Size of the `compile` bundle, with its code cache', `${figure(bytes / 1e6)} MB`, '', '');
}

function facts(): void {
  const fleet = new Fleet(fleetOf(MANY));
  const hosts = Object.entries(fleet.facts());
  const writes = scratchPath('writes');
  for (let start = 0; start < MANY; start += HOSTS_IN_A_WRITE) {
    const batch = hosts.slice(start, start + HOSTS_IN_A_WRITE);
    const facts = Object.fromEntries(batch.map(([host, own]) => [host, { ...largeFactsOf(host), ...own }]));
    const request = { op: 'facts.set', project: fleet.folder, inventory: ['inventory'], facts };
    writeFileSync(writes, `${JSON.stringify(request)}\n`, { flag: 'a' });
  }
  ours(writes, 1);
  const readers = ['workers', ...Array.from({ length: 20 }, (_, at) => `svc${String(at).padStart(2, '0')}_heap_mb`)];
  const overrides = { 'no template reads': Object.fromEntries(readers.map((name) => [name, 1])), 'templates read': {} };
  for (const [who, extraVars] of Object.entries(overrides)) {
    const { seconds, kilobytes } = ours(fleet.request('vars', { facts: undefined, extraVars }), 1);
    memory(`\`vars\`, 10,000 hosts, each with 50 KB of cached facts that ${who} (${time(seconds)})`, kilobytes);
  }
}

function diff(): void {
  const fleet = fleetOf(3000);
  const request = fleet.with('all/site', 'base_dir: /srv').request('plan', { op: 'diff', base: fleet.folder });
  const work = '`diff` with a playbook, after a change that reaches all of 3,000 hosts';
  beside(work, ours(request).seconds, '`plan`', ours(fleet.request('plan')).seconds);
}

function variableDiff(): void {
  const fleet = fleetOf(MANY);
  const request = fleet.with('web', 'svc03_port: 1').request('vars', { op: 'diff', base: fleet.folder });
  beside('`diff` after a one-line change, 10,000 hosts', ours(request).seconds, '`vars`', whole('vars').seconds);
}

function hostvars(): void {
  const plain = fleetOf(2000);
  const peer =
    "(groups.all | map('extract', hostvars, 'ansible_host') | list)[groups.all.index(inventory_hostname) - 1]";
  const reading = ours(plain.with('all/site', `peer: "{{ ${peer} }}"`).request('vars')).seconds;
  const work = '2,000 hosts, each reading from a list of all `hostvars`';
  beside(work, reading, 'plain `vars`', ours(plain.request('vars')).seconds);
}

function moreHosts(): void {
  const { seconds } = whole('vars');
  beside('`vars`, 10,000 hosts', seconds, '1,000 hosts', ours(fleetOf(1000).request('vars')).seconds);
  beside('`vars`, 100,000 hosts', ours(fleetOf(100_000).request('vars'), 1).seconds, '10,000 hosts', seconds);
}

function scaling(): void {
  for (const [work, requestOf] of Object.entries(SCALING))
    beside(`20,000 ${work}`, ours(requestOf(20_000)).seconds, '2,000', ours(requestOf(2000)).seconds);
}

function threads(): void {
  const fleet = fleetOf(MANY);
  const factsFile = `${scratchPath('facts')}.json`;
  writeFileSync(factsFile, JSON.stringify(fleet.facts()));
  const command = [...COMMAND, 'vars', '--json', '-C', fleet.folder, '-i', 'inventory', '--facts', factsFile];
  const wall = (...args: string[]) => measure([...command, ...args], devNull, 3).wallSeconds;
  const work = `Wall time of \`varforge vars\`, 10,000 hosts, on ${availableParallelism()} cores`;
  beside(work, wall(), 'one thread', wall('--shards', '1'));
}

function check(checkout: string): void {
  const command = [...COMMAND, 'check', '--json', '-C', checkout];
  const [node, ...args] = [...command, '--all'];
  const { targets } = JSON.parse(spawnSync(node, args, { maxBuffer: 1e8 }).stdout.toString()).summary;
  const alone = targets.map(({ playbook }) => measure([...command, playbook], devNull, 1).seconds);
  const work = `\`check --all\` on the ${targets.length} playbooks of princeton_ansible`;
  beside(work, measure([...command, '--all'], devNull, 1).seconds, 'the slowest of them', Math.max(...alone));
}

/** It prints a table of its own, which is in docs/runs.md. */
function runs(): void {
  console.log();
  execFileSync(process.execPath, [...process.execArgv, 'test/bench/run.ts'], { stdio: 'inherit' });
}

/** By name. Those on a public repo are there only if its checkout is given. */
export function benchmarks(checkouts: { kubespray?: string; princeton?: string }) {
  return {
    vars: () => eachHost('vars'),
    plan: () => eachHost('plan'),
    ...(checkouts.kubespray && { kubespray: () => kubespray(checkouts.kubespray) }),
    ...{ one: oneHost, load, facts, diff, 'diff-vars': variableDiff },
    ...(checkouts.princeton && { check: () => check(checkouts.princeton) }),
    ...{ hostvars, hosts: moreHosts, scaling, threads, runs },
  };
}
