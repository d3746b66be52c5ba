import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Command } from 'commander';
import { directoryFiles } from '../../adapters/files/directory-files.js';
import { onDisk } from '../../adapters/files/on-disk.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { limitsFromEnvironment } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { isVault } from '../../formats/vault.js';
import { Project } from '../../project/project.js';
import type { VaultNames } from '../../project/vault-names.js';
import { ciphertextHash, readVaultNames, VAULT_NAMES_FILE, vaultNamesText } from '../../project/vault-names.js';
import type { VaultOptions } from '../options.js';
import { withExamples, withVault } from '../options.js';
import { print, report } from '../terminal.js';
import { vaultPasswords } from '../vault-passwords.js';
import { diagnosticLines } from '../views/diagnostics.js';
import { counted } from '../views/text.js';

const SKIPPED_FOLDER = /^(?:\..*|node_modules|venv)$/;

interface Options extends VaultOptions {
  project: string;
}

/** @param visited Real paths, since links can form a circle. */
function* vaultFilesIn(files: ProjectFiles, folder: string, visited = new Set<string>()): Generator<string> {
  if (visited.has(files.realPath(folder))) return;
  visited.add(files.realPath(folder));
  for (const name of files.list(folder)) {
    const path = posix.join(folder, name);
    const kind = files.kind(path);
    if (kind === 'directory' && !SKIPPED_FOLDER.test(name)) yield* vaultFilesIn(files, path, visited);
    else if (
      kind === 'file' &&
      !files.isIgnored(path) &&
      /\.(?:ya?ml|json|vault)$|^[^.]+$/.test(name) &&
      isVault(files.read(path))
    )
      yield path;
  }
}

/** `undefined` for a file that holds no variables, such as a key. Its text must not end up as a name. */
function namesIn(project: Project, path: string): string[] | undefined {
  project.readBytes(path);
  try {
    const names = [...project.loadVariables(path, true).keys()];
    const isVariablesFile =
      /\.(?:ya?ml|json)$|\/(?:group_vars|host_vars|vars|defaults)\//.test(path) &&
      !/\/(?:files|templates|tasks|handlers)\//.test(project.relative(path).replace(/^/, '/'));
    return isVariablesFile ? names : undefined;
  } catch (error) {
    if (error instanceof VarforgeError) return undefined;
    throw error;
  }
}

async function writeVaultNames(options: Options): Promise<void> {
  const files = directoryFiles(options.project, { limits: limitsFromEnvironment(process.env) });
  const passwords = vaultPasswords(options, options.project);
  if (passwords.length === 0) {
    throw new VarforgeError('vault', 'the names in a vault file cannot be read without its password', {
      hint: 'Give it with --vault-password-file or --ask-vault-pass.',
    });
  }
  const project = new Project(files, passwords, () => undefined);
  const known = readVaultNames(files).byPath;
  const found = new Map<string, VaultNames>();
  const locked: VarforgeError[] = [];
  for (const path of vaultFilesIn(files, files.root)) {
    const [name, sha256] = [project.relative(files.realPath(path)), ciphertextHash(files.read(path))];
    try {
      const names = namesIn(project, path);
      if (names) found.set(name, { sha256, names });
    } catch (error) {
      if (!(error instanceof VarforgeError)) throw error;
      // Whoever has the password of one stage keeps the entries of the others.
      const earlier = known.get(name);
      if (earlier?.sha256 === sha256) found.set(name, earlier);
      else locked.push(error);
    }
  }
  if (locked[0] && found.size === 0) throw locked[0];
  for (const fault of locked) report(diagnosticLines(fault.toDiagnostic(), 'warning'));
  onDisk(VAULT_NAMES_FILE, () => writeFileSync(join(options.project, VAULT_NAMES_FILE), vaultNamesText(found)));
  await print([`Wrote the names in ${counted(found.size, 'vault file')} to ${VAULT_NAMES_FILE}. Commit it.`]);
}

export function vaultNamesCommand(program: Command): void {
  const command = program
    .command('vault-names')
    .description(
      'record the names in each vault file, so that jobs without the password know what it does not override',
    )
    .option('-C, --project <directory>', 'the repo', '.')
    .option('--trust', 'run a vault password script');
  withVault(command).action(writeVaultNames);
  withExamples(command, ['vault-names --vault-password-file ~/.vault-pass']);
}
