import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { isDirectory } from '../../adapters/files/directory-files.js';
import { baseReference } from '../../adapters/local-backend.js';
import { Client } from '../client.js';
import { type EstateOptions, estateFields, withEstate } from '../estate-options.js';
import { exitWithFindingsIf } from '../exit-codes.js';
import { type CompileOptions, withCompilation, withExamples, withFormat, withRun } from '../options.js';
import { print, report, write } from '../terminal.js';
import { checkGithub, checkGitlab, checkSarif } from '../views/check-annotations.js';
import { checkText } from '../views/check-text.js';

const VIEWS = { text: checkText, github: checkGithub, gitlab: checkGitlab, sarif: checkSarif };

interface Options extends CompileOptions, EstateOptions {
  format: keyof typeof VIEWS | 'json';
  since?: string;
  strict?: boolean;
}

/** Outside any repository, the path is from the working directory. */
function folderInRepository(project: string): string {
  if (!isDirectory(project)) return '';
  for (let top = resolve(project); top !== dirname(top); top = dirname(top)) {
    if (existsSync(join(top, '.git'))) return relative(top, project);
  }
  return relative('.', project);
}

async function check(playbooks: string[], options: Options): Promise<void> {
  const { format, project, since } = options;
  const client = Client.compiling(options);
  const fields = {
    ...estateFields(playbooks, options),
    since: since === undefined ? since : baseReference(project, since),
  };
  const reply = await client.ask('check', fields);
  const summary = reply.field('summary');
  exitWithFindingsIf(summary.findings > 0 || (options.strict === true && summary.deferred + summary.warnings > 0));
  if (options.json || format === 'json') return write([reply.bytes, '\n']);
  const result = {
    summary,
    findings: reply.field('findings'),
    warnings: reply.field('warnings'),
    labels: await client.hostLabels(),
    folder: folderInRepository(project),
  };
  // The report goes to a file, and the job's log must still say why it failed.
  if (format === 'gitlab') report(checkText(result));
  return print(VIEWS[format](result));
}

export function checkCommand(program: Command): void {
  const command = program
    .command('check')
    .description('find what would fail, for every host and task')
    .argument('[playbooks...]', "without any, the inventory's variables are checked");
  withFormat(withRun(withCompilation(withEstate(command))), [...Object.keys(VIEWS), 'json'])
    .option('--since <base>', 'leave out what this revision or directory already had')
    .option('--strict', 'also fail on warnings, and on what cannot be known before a run')
    .action(check);
  withExamples(command, [
    'check site.yml',
    'check --all --since origin/main',
    'check --all --format sarif > varforge.sarif',
  ]);
}
