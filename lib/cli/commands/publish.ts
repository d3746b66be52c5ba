import type { Command } from 'commander';
import { locateFile } from '../named-files.js';
import { repeated, type VaultOptions, withExamples, withJson, withVault } from '../options.js';
import { print, report } from '../terminal.js';
import { namedPasswordFiles } from '../vault-passwords.js';
import { counted, safe } from '../views/text.js';

interface Options extends VaultOptions {
  project: string;
  include?: string[];
  current: boolean;
  json?: boolean;
}

/** Standard output has the reference alone, for a script to pass on. */
async function publishProject(destination: string, options: Options): Promise<void> {
  const { project, include, current, trust } = options;
  const { publish } = await import('../../adapters/publishing/publish.js');
  const vaultPasswordFiles = namedPasswordFiles(options).map((name) => locateFile(name, project));
  const publication = await publish(project, destination, process.env, {
    include,
    trust,
    vaultPasswordFiles,
    makeCurrent: current,
  });
  if (options.json) return print([JSON.stringify(publication)]);
  const { files, bytes, installed, leftOut, reference } = publication;
  report([
    ...leftOut.map(({ path, reason }) => safe(`Left out: ${path} (${reason})`)),
    ...installed.map((folder) => safe(`Taken along: ${folder}`)),
    `Published ${counted(files, 'file')} in ${counted(bytes, 'byte')}${current ? ', as the current revision' : ''}.`,
  ]);
  return print([safe(reference)]);
}

export function publishCommand(program: Command): void {
  const command = program
    .command('publish')
    .description('upload the repo to S3 as one immutable revision')
    .argument('<destination>', 'a project name in VARFORGE_BUCKET, or s3://bucket/prefix')
    .option('-C, --project <directory>', 'the repo', '.')
    .option('--include <path>', 'publish this although git does not track it; repeatable', repeated)
    .option('--trust', 'take roles and collections from any folder that ansible.cfg names')
    .option('--no-current', 'upload the revision, but leave the current one as it is');
  withJson(withVault(command)).action(publishProject);
  withExamples(command, ['publish shop', 'publish shop --no-current --include inventory/generated.yml']);
}
