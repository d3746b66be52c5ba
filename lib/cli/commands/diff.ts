import type { Command } from 'commander';
import { baseReference } from '../../adapters/local-backend.js';
import { Client } from '../client.js';
import { type EstateOptions, estateFields, withEstate } from '../estate-options.js';
import { exitWithFindingsIf } from '../exit-codes.js';
import {
  type CompileOptions,
  withCompilation,
  withExamples,
  withFormat,
  withPlayContext,
  withRun,
  withShards,
} from '../options.js';
import { diffMarkdown } from '../views/diff-markdown.js';
import { outlineOf } from '../views/diff-outline.js';
import { diffText } from '../views/diff-text.js';

const VIEWS = { text: diffText, markdown: diffMarkdown };

interface Options extends CompileOptions, EstateOptions {
  format: keyof typeof VIEWS | 'json';
  verbose?: boolean;
}

async function diff(base: string, playbooks: string[], options: Options): Promise<void> {
  const { format, project, verbose } = options;
  const json = options.json || format === 'json';
  const client = Client.compiling({ ...options, json });
  const reply = await client.ask('diff', { ...estateFields(playbooks, options), base: baseReference(project, base) });
  const [regrouped, uncompared] = [reply.field('regrouped'), reply.field('uncompared')];
  exitWithFindingsIf(regrouped.length + uncompared.length > 0 || !reply.list('changes').next().done);
  await client.show(reply, async () => {
    const outline = outlineOf(
      { changes: [...reply.list('changes')], regrouped, uncompared, summary: reply.field('summary') },
      { labels: await client.hostLabels(), verbose },
    );
    return VIEWS[format as keyof typeof VIEWS](outline);
  });
}

export function diffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('show which hosts, variables and payloads a change affects')
    .argument('<base>', 'a git or published revision, a directory, or s3://bucket/prefix')
    .argument('[playbooks...]', "without any, only the inventory's variables are compared");
  withFormat(withShards(withRun(withPlayContext(withCompilation(withEstate(command))))), [
    ...Object.keys(VIEWS),
    'json',
  ])
    .option('-v, --verbose', 'show every variant and line')
    .action(diff);
  withExamples(command, [
    'diff HEAD site.yml',
    'diff origin/main --all --format markdown',
    'diff ../old-checkout -l web',
  ]);
}
