import type { Command } from 'commander';
import { keepComment } from '../../adapters/comments/keep-comment.js';
import { threadOfJob } from '../../adapters/comments/threads.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { warn } from '../client.js';
import { readNamedFile } from '../named-files.js';
import { withExamples } from '../options.js';
import { print } from '../terminal.js';

const OUTCOMES = { added: 'Added the comment.', updated: 'Updated the comment.', kept: 'The comment is up to date.' };

async function comment(file: string, { key }: { key: string }): Promise<void> {
  const [text, thread] = [readNamedFile(file, '.'), threadOfJob(process.env)];
  try {
    await print([OUTCOMES[await keepComment(thread, key, text)]]);
  } catch (error) {
    if (!(error instanceof VarforgeError)) throw error;
    // A required check must not fail because the pull request comes from a fork, or the service is down.
    const hint =
      error.code === 'forbidden' ? "The token may not write comments, as is usual for a fork's job." : undefined;
    warn([{ code: error.code, message: `the comment was not written: ${error.message}`, hint }]);
  }
}

export function commentCommand(program: Command): void {
  const command = program
    .command('comment')
    .description("in a CI job, keep one comment on the job's pull request up to date")
    .argument('<file>', 'Markdown, or - for standard input')
    .option('--key <text>', 'keeps apart the comments of several jobs', '')
    .action(comment);
  withExamples(command, ['diff origin/main --all --format markdown | varforge comment -']);
}
