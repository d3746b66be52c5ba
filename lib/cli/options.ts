import { type Command, InvalidArgumentError, Option } from 'commander';

export interface ProjectOptions {
  project: string;
  factScope?: string;
  remote?: string;
  shards?: number;
  trust?: boolean;
  json?: boolean;
}

export interface VaultOptions {
  vaultPasswordFile?: string[];
  vaultId?: string[];
  askVaultPass?: boolean;
  askVaultPassword?: boolean;
  trust?: boolean;
}

export interface CompileOptions extends ProjectOptions, VaultOptions {
  inventory?: string[];
  limit?: string;
  extraVars?: string[];
  facts?: string;
  answers?: string;
  now?: string;
  seed?: string;
  dialect?: 'ansible' | 'legacy';
  allowBrokenConditionals?: boolean;
  reveal?: boolean;
  plainEnv?: string[];
  playbook?: string;
  play?: number;
  tags?: string[];
  skipTags?: string[];
  results?: string;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`;
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number ${range}.`);
  };
}

export function withExamples(command: Command, examples: readonly string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((each) => `  varforge ${each}`).join('\n')}`);
}

export function withJson(command: Command): Command {
  return command.option('--json', 'print the answer as JSON');
}

export function withRemote(command: Command): Command {
  return command.option('--remote <function>', 'run on this deployed Lambda function');
}

export function withProject(command: Command): Command {
  command
    .option('-C, --project <project>', 'a directory, s3://bucket/prefix, or the name of a published project', '.')
    .option('--fact-scope <scope>', 'which set of cached facts to use, such as prod');
  return withRemote(command);
}

export function withTrust(command: Command): Command {
  return command.option('--trust', "run the repo's plugins and scripts, and read files outside it");
}

export function withInventory(command: Command): Command {
  return withTrust(command).option(
    '-i, --inventory <source>',
    'an inventory source; repeatable (default: from ansible.cfg)',
    repeated,
  );
}

export function withVault(command: Command): Command {
  return command
    .option('--vault-password-file <file>', 'a file that holds a vault password; repeatable', repeated)
    .option('--vault-id <label@file>', 'the same, as Ansible spells it with a label', repeated)
    .option('-J, --ask-vault-pass', 'ask for a vault password on the terminal')
    .addOption(new Option('--ask-vault-password').hideHelp());
}

/** What every command takes that reads the repo. */
export function withCompilation(command: Command): Command {
  withInventory(withProject(command))
    .option('-l, --limit <pattern>', 'only the hosts that match')
    .option('-e, --extra-vars <vars>', 'key=value, JSON, or @file; repeatable', repeated);
  withVault(command)
    .option('--reveal', 'show secrets in clear')
    .option('--plain-env <names>', 'environment variables that hold no secret, with commas; repeatable', repeated)
    .option('--facts <file>', 'facts by host, used in place of cached ones')
    .option('--answers <file>', 'values for deferred lookups, plugins and prompts, by key')
    .option('--now <time>', 'the clock, as ISO 8601 text')
    .option('--seed <seed>', 'the source of unseeded randomness')
    .addOption(new Option('--dialect <name>', 'legacy expands $name references').choices(['ansible', 'legacy']))
    .option('--allow-broken-conditionals', 'accept conditions that are not boolean');
  return withJson(command);
}

export function withPlayContext(command: Command): Command {
  return command
    .option('-p, --playbook <playbook>', "add the context of this playbook's play")
    .option('--play <index>', 'which play, from 0', wholeNumber(0));
}

export function withRun(command: Command): Command {
  return command
    .option('-t, --tags <tags>', 'only the tasks with these tags', repeated)
    .option('--skip-tags <tags>', 'leave out the tasks with these tags', repeated)
    .option('--results <file>', 'a list of module results to assume');
}

export function withShards(command: Command): Command {
  return command.option(
    '--shards <count>',
    'parts to work on at once: threads for vars, or invocations with --remote (default: by the number of hosts)',
    wholeNumber(1),
  );
}

export function withFormat(command: Command, formats: readonly string[]): Command {
  return command.addOption(
    new Option('--format <format>', 'how to print it').choices(formats).default('text').conflicts('json'),
  );
}
