import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { definedEntries } from '../adapters/environment.js';
import { isDirectory } from '../adapters/files/directory-files.js';
import { onDisk } from '../adapters/files/on-disk.js';
import { VarforgeError } from '../diagnostics/errors.js';
import type { AnsibleConfig } from '../formats/ansible-config.js';
import { startsAsProgram } from '../formats/text-file.js';
import { configFrom } from '../project/read-config.js';
import { locateFile, readNamedFile } from './named-files.js';
import type { VaultOptions } from './options.js';
import { askPassword } from './password-prompt.js';
import { report } from './terminal.js';
import { diagnosticLines } from './views/diagnostics.js';

const ANY_EXECUTE_BIT = 0o111;
const DEFAULT_LABEL = 'default';
const PROMPTS = ['prompt', 'prompt_ask_vault_pass'];

/** `label@source`, where the source is a file, a script or `prompt`. */
interface VaultId {
  readonly label: string;
  readonly source: string;
}

function parseVaultId(written: string): VaultId {
  const at = written.indexOf('@');
  return { label: written.slice(0, Math.max(at, 0)).trim() || DEFAULT_LABEL, source: written.slice(at + 1).trim() };
}

function namedIds({ vaultPasswordFile = [], vaultId = [] }: VaultOptions): VaultId[] {
  return [...vaultPasswordFile.map((source) => ({ label: DEFAULT_LABEL, source })), ...vaultId.map(parseVaultId)];
}

export function namedPasswordFiles(options: VaultOptions): string[] {
  return namedIds(options).map(({ source }) => source);
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function configOf(project: string): AnsibleConfig {
  const base = { root: resolve(isDirectory(project) ? project : '.'), env: new Map(definedEntries(process.env)) };
  return configFrom(base, (path) =>
    isDirectory(project) && isFile(path) ? onDisk(path, () => readFileSync(path)) : undefined,
  );
}

/** What is of no use here is passed over, since the request may need no secret. */
function configuredIds(config: AnsibleConfig, project: string): VaultId[] {
  const file = process.env.ANSIBLE_VAULT_PASSWORD_FILE ?? config.get('DEFAULT_VAULT_PASSWORD_FILE');
  const ids = [
    ...(file ? [{ label: DEFAULT_LABEL, source: file }] : []),
    ...config.get('DEFAULT_VAULT_IDENTITY_LIST').map(parseVaultId),
  ];
  return ids.flatMap(({ label, source }) => {
    if (PROMPTS.includes(source)) return process.stdin.isTTY ? { label, source } : [];
    const path = [locateFile(source, project), config.resolve(source)].find(
      (each) => existsSync(each) && !isDirectory(each),
    );
    return path === undefined ? [] : { label, source: path };
  });
}

function isScript(path: string): boolean {
  return (
    isFile(path) &&
    (statSync(path).mode & ANY_EXECUTE_BIT) !== 0 &&
    startsAsProgram(onDisk(path, () => readFileSync(path)))
  );
}

/** It may ask the user something, so it keeps the terminal. */
function runScript(path: string, label: string, project: string): string {
  const args = parse(path).name.endsWith('-client') ? ['--vault-id', label] : [];
  const cwd = isDirectory(project) ? project : '.';
  const { status, stdout, error } = spawnSync(resolve(path), args, { cwd, stdio: ['inherit', 'pipe', 'inherit'] });
  if (status === 0) return stdout.toString().replace(/^[\r\n]+|[\r\n]+$/g, '');
  throw new VarforgeError(
    'vault',
    `the vault password script ${path} failed: ${error?.message ?? `exit code ${status}`}`,
  );
}

function warn(fault: VarforgeError): void {
  report(diagnosticLines(fault.toDiagnostic(), 'warning'));
}

/**
 * None where the vault is to stay locked.
 * @param passedOver The scripts that a warning has named already.
 */
function passwordOf({ label, source }: VaultId, project: string, trust: boolean, passedOver: Set<string>): string[] {
  if (PROMPTS.includes(source)) {
    return [askPassword(label === DEFAULT_LABEL ? 'Vault password: ' : `Vault password (${label}): `)].filter(Boolean);
  }
  const path = locateFile(source, project);
  if (isScript(path) && !trust) {
    const hint = 'Add --trust to run it, or pass its output: --vault-password-file <(your-command)';
    if (!passedOver.has(resolve(path)))
      warn(new VarforgeError('vault', `the vault password script ${source} is not run`, { hint }));
    passedOver.add(resolve(path));
    return [];
  }
  const password = isScript(path) ? runScript(path, label, project) : readNamedFile(source, project).trim();
  if (password === '') throw new VarforgeError('vault', `the vault password file ${source} is empty`);
  return [password];
}

export function vaultPasswords(options: VaultOptions, project: string): string[] {
  const { trust = false, askVaultPass, askVaultPassword } = options;
  const config = configOf(project);
  const named = namedIds(options);
  const asks =
    askVaultPass ||
    askVaultPassword ||
    (config.get('DEFAULT_ASK_VAULT_PASS') && process.stdin.isTTY && named.length === 0);
  const passedOver = new Set<string>();
  const given = [...named, ...(asks ? [parseVaultId('prompt')] : [])].flatMap((id) =>
    passwordOf(id, project, trust, passedOver),
  );
  const isNamed = (path: string): boolean =>
    named.some(({ source }) => resolve(locateFile(source, project)) === resolve(path));
  const configured = configuredIds(config, project).filter(
    ({ label, source }) => label !== DEFAULT_LABEL || !isNamed(source),
  );
  return [
    ...given,
    ...configured.flatMap((id) => {
      try {
        return passwordOf(id, project, trust, passedOver);
      } catch (error) {
        if (!(error instanceof VarforgeError)) throw error;
        warn(error);
        return [];
      }
    }),
  ];
}
