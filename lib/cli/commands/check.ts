import { relative } from 'node:path';
import type { Command } from 'commander';
import { isDirectory } from '../../adapters/files/directory-files.js';
import { Client } from '../client.js';
import { exitWithFindingsIf } from '../exit-codes.js';
import { type CompileOptions, withCompilation, withExamples, withFormat, withRun } from '../options.js';
import { print, write } from '../terminal.js';
import { checkGithub, checkSarif } from '../views/check-annotations.js';
import { checkText } from '../views/check-text.js';

const VIEWS = { text: checkText, github: checkGithub, sarif: checkSarif };

interface Options extends CompileOptions {
  format: keyof typeof VIEWS | 'json';
  strict?: boolean;
}

async function check(playbook: string | undefined, options: Options): Promise<void> {
  const { format, project } = options;
  const client = Client.compiling({ ...options, playbook });
  const reply = await client.ask('check');
  const summary = reply.field('summary');
  exitWithFindingsIf(summary.findings > 0 || (options.strict === true && summary.deferred + summary.warnings > 0));
  if (options.json || format === 'json') return write([reply.bytes, '\n']);
  const lines = VIEWS[format]({
    summary,
    findings: reply.field('findings'),
    warnings: reply.field('warnings'),
    labels: await client.hostLabels(),
    unit: playbook === undefined ? 'variable' : 'payload',
    folder: isDirectory(project) ? relative('.', project) : '',
  });
  return print(lines);
}

export function checkCommand(program: Command): void {
  const command = program
    .command('check')
    .description('find what would fail, for every host and task')
    .argument('[playbook]', "without one, the inventory's variables are checked");
  withFormat(withRun(withCompilation(command)), [...Object.keys(VIEWS), 'json'])
    .option('--strict', 'also fail on warnings, and on what cannot be known before a run')
    .action(check);
  withExamples(command, ['check', 'check site.yml', 'check site.yml --format sarif > varforge.sarif']);
}
