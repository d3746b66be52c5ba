import type { Command } from 'commander';
import { importFacts } from '../../adapters/facts/import-directory.js';
import { isDirectory } from '../../adapters/files/directory-files.js';
import { localBackend } from '../../adapters/local-backend.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { SourceReport } from '../../facts/source-report.js';
import { VaultScreen } from '../../facts/vault-screen.js';
import { Dict } from '../../python/dict.js';
import { openFactCache } from '../../service/fact-address.js';
import { machinesToWrite, namesInventory } from '../../service/inventory-machines.js';
import { readPlainSources } from '../../service/read-plain-sources.js';
import { Client, warn } from '../client.js';
import { EXIT, exitWithFindingsIf } from '../exit-codes.js';
import { inventoryFields } from '../inventory-files.js';
import { readNamedData, readNamedFacts, unwrappedFacts } from '../named-files.js';
import { type ProjectOptions, repeated, withExamples, withInventory, withJson, withProject } from '../options.js';
import { print, styled } from '../terminal.js';
import { factListView, sourceReportView } from '../views/facts.js';
import { counted, indented, safe } from '../views/text.js';
import { recordLines } from '../views/values.js';

type MachineOptions = ProjectOptions & { inventory?: string[] };

async function list(options: ProjectOptions): Promise<void> {
  const client = new Client(options);
  const reply = await client.ask('facts.list');
  await client.show(reply, () => factListView(reply.field('hosts')));
}

async function get(hostNames: string[], options: MachineOptions): Promise<void> {
  const client = new Client(options);
  const reply = await client.ask('facts.get', { hostNames, ...inventoryFields(options) });
  const hosts = reply.field('hosts');
  const missing = hostNames.filter((host) => !Object.hasOwn(hosts, host));
  exitWithFindingsIf(missing.length > 0);
  warn(missing.map((host) => ({ code: 'not-found', message: `no facts are cached for ${host}` })));
  await client.show(reply, () =>
    Object.entries(hosts).flatMap(([host, { facts, withheld, updatedAt }]) => [
      `${styled('bold', safe(host))}  ${styled('dim', `updated ${updatedAt}`)}`,
      ...indented(recordLines(facts)),
      ...indented(withheld ? [styled('dim', safe(`not stored: ${withheld.join(', ')}`))] : []),
    ]),
  );
}

async function set(file: string, options: MachineOptions & { host?: string; replace?: boolean }): Promise<void> {
  const { host, replace, project } = options;
  const facts =
    host === undefined
      ? readNamedFacts(file, project)
      : new Dict([[host, unwrappedFacts(readNamedData(file, project))]]);
  const client = new Client(options);
  const reply = await client.ask('facts.set', {
    facts,
    replace,
    ...inventoryFields(options),
  });
  await client.show(reply, () => [`Stored the facts of ${counted(Object.keys(reply.field('hosts')).length, 'host')}.`]);
}

async function remove(hostNames: string[], options: MachineOptions): Promise<void> {
  const client = new Client(options);
  const reply = await client.ask('facts.delete', { hostNames, ...inventoryFields(options) });
  await client.show(reply, () => [
    `Deleted the facts of ${counted(Object.keys(reply.field('hosts')).length, 'host')}.`,
  ]);
}

function judge(reports: readonly SourceReport[]): void {
  exitWithFindingsIf(reports.some(({ failed }) => failed > 0));
  if (reports.some(({ error }) => error)) process.exitCode = EXIT.error;
}

async function refresh(options: MachineOptions): Promise<void> {
  const client = new Client(options);
  const reply = await client.ask('facts.refresh', { inventory: inventoryFields(options).inventory });
  const sources = reply.field('sources');
  judge(Object.values(sources));
  await client.show(reply, () => Object.entries(sources).flatMap(([name, report]) => sourceReportView(name, report)));
}

async function importFolder(
  directory: string,
  options: MachineOptions & { prefix?: string; keepEnv?: boolean; keep?: string[] },
): Promise<void> {
  if (options.remote !== undefined) {
    const hint = 'Copy them to s3://BUCKET/facts/PROJECT/SCOPE/, and run `varforge facts refresh --remote`.';
    throw new VarforgeError('bad-request', 'a deployed function cannot read the files on this machine', { hint });
  }
  const backend = localBackend(process.env);
  const choice = { project: options.project, factScope: options.factScope, ...inventoryFields(options) };
  const report = await importFacts(directory, await openFactCache(options, backend), {
    prefix: options.prefix,
    dropFacts: options.keepEnv ? [] : undefined,
    keepFacts: options.keep?.flatMap((names) => names.split(',')),
    screen: new VaultScreen(() => readPlainSources(options.project, backend)),
    machines: await machinesToWrite(choice, backend),
    onlyListed: namesInventory(choice),
    limits: backend.limits,
  });
  judge([report]);
  const { VARFORGE_FACT_TABLE: table, VARFORGE_FACT_PROJECT: name } = process.env;
  if (table && !name && isDirectory(options.project)) {
    const message = `these facts are stored under the path of this folder, so no published project has them`;
    warn([{ code: 'not-found', message, hint: 'Add -C NAME, or set VARFORGE_FACT_PROJECT.' }]);
  }
  await print(options.json ? [JSON.stringify(report)] : sourceReportView(directory, report));
}

export function factsCommand(program: Command): void {
  const facts = program.command('facts').description('read and change the fact cache');
  const add = (usage: string, description: string): Command =>
    withJson(withProject(facts.command(usage).description(description)));
  const addForMachines = (usage: string, description: string): Command => withInventory(add(usage, description));
  add('list', 'show the age and expiry of all cached facts').action(list);
  addForMachines('get <hosts...>', "show hosts' cached facts").action(get);
  addForMachines('set <file>', 'merge in the facts of a JSON or YAML file, given by host; - is standard input')
    .option('--host <host>', 'the file holds the facts of this one host')
    .option('--replace', 'drop the cached facts instead of merging into them')
    .action(set);
  addForMachines('delete <hosts...>', "delete hosts' cached facts").action(remove);
  addForMachines('import <directory>', 'read what `ansible -m setup --tree` or the jsonfile cache wrote')
    .option('--prefix <prefix>', "as Ansible's fact_caching_prefix")
    .option('--keep-env', 'keep ansible_env, which often holds secrets')
    .option('--keep <names>', 'keep these facts, which hold no secret; repeatable', repeated)
    .action(importFolder);
  addForMachines('refresh', 'read the drop folder, EC2 and SSM now').action(refresh);
  withExamples(facts, [
    'facts import /tmp/facts -i inventories/prod',
    'facts list --fact-scope prod',
    'facts set web1.json --host web1',
  ]);
}
