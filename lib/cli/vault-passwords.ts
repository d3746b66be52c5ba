import { existsSync, statSync } from 'node:fs';
import { directoryFiles, isDirectory } from '../adapters/files/directory-files.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { readConfig } from '../project/read-config.js';
import { locateFile, readNamedFile } from './named-files.js';
import type { VaultOptions } from './options.js';

const ANY_EXECUTE_BIT = 0o111;

function fileOf(vaultId: string): string {
  return vaultId.slice(vaultId.indexOf('@') + 1).trim();
}

export function namedPasswordFiles({ vaultPasswordFile = [], vaultId = [] }: VaultOptions): string[] {
  return [...vaultPasswordFile, ...vaultId.map(fileOf)];
}

function configuredFiles(project: string): string[] {
  const { ANSIBLE_VAULT_PASSWORD_FILE: file, ANSIBLE_VAULT_IDENTITY_LIST: identities } = process.env;
  const config = isDirectory(project) ? readConfig(directoryFiles(project), new Map()) : undefined;
  return [
    file ?? config?.get('DEFAULT_VAULT_PASSWORD_FILE') ?? [],
    (identities?.split(',') ?? config?.get('DEFAULT_VAULT_IDENTITY_LIST') ?? []).map(fileOf),
  ]
    .flat()
    .map((path) => path.replace(/\$\{?(\w+)\}?/g, (whole, name: string) => process.env[name] ?? whole))
    .map((path) => locateFile(path, project));
}

function isScript(path: string, text: string): boolean {
  return text.startsWith('#!') && path !== '-' && (statSync(path).mode & ANY_EXECUTE_BIT) !== 0;
}

/** A repo's own ansible.cfg can name the file, so a script is never run. */
function passwordIn(name: string, project: string): string | VarforgeError {
  const hint = 'Pass its output instead: --vault-password-file <(your-command)';
  if (name === 'prompt') return new VarforgeError('unsupported', 'Varforge does not prompt for a password', { hint });
  const text = readNamedFile(name, project);
  if (isScript(locateFile(name, project), text))
    return new VarforgeError('unsupported', `${name} is a script, and Varforge runs none`, { hint });
  return text.trim() || new VarforgeError('vault', `the vault password file ${name} is empty`);
}

/** A configured file that is of no use here is passed over, since the request may need no secret. */
export function vaultPasswords(options: VaultOptions, project: string): string[] {
  const named = namedPasswordFiles(options).map((name) => {
    const password = passwordIn(name, project);
    if (typeof password !== 'string') throw password;
    return password;
  });
  const configured = configuredFiles(project)
    .filter((path) => existsSync(path) && !isDirectory(path))
    .map((path) => passwordIn(path, project));
  return [...named, ...configured.filter((password) => typeof password === 'string')];
}
