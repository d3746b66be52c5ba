import type { Command } from 'commander';
import { Client } from '../client.js';
import { exitWithFindingsIf } from '../exit-codes.js';
import { type ProjectOptions, type VaultOptions, withExamples, withJson, withRemote, withVault } from '../options.js';
import { vaultPasswords } from '../vault-passwords.js';
import { runStatusView } from '../views/run.js';

async function status(runId: string, options: ProjectOptions & VaultOptions & { reveal?: boolean }): Promise<void> {
  const client = new Client(options);
  const passwords = vaultPasswords(options, options.project);
  const reply = await client.ask('run.get', { runId, vaultPasswords: passwords, reveal: options.reveal });
  const answer = JSON.parse(reply.bytes.toString());
  exitWithFindingsIf(answer.state === 'failed');
  await client.show(reply, () => runStatusView(answer));
}

export function runCommand(program: Command): void {
  const run = program.command('run').description('look at the runs that an orchestrator drives');
  const command = run
    .command('status <id>')
    .description("show a run's state, what it is waiting for, and its recap")
    .option('-C, --project <project>', 'a directory, s3://bucket/prefix, or the name of a published project', '.');
  withJson(withVault(withRemote(command)).option('--reveal', 'show secrets in clear')).action(status);
  withExamples(run, ['run status deploy-42', 'run status deploy-42 -C shop --remote varforge-prod-run']);
}
