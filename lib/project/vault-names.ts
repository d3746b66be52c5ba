import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Diagnostic, Source } from '../diagnostics/diagnostic.js';
import { sourceAt } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import type { ProjectFiles } from '../formats/project-files.js';
import { readText } from '../formats/project-files.js';
import { sourceOfKey } from '../formats/source-values.js';
import { loadData } from '../formats/yaml/index.js';
import { compareText } from '../python/code-points.js';
import { Dict } from '../python/dict.js';
import { toText } from '../python/text.js';
export const VAULT_NAMES_FILE = '.varforge-vault-names.yml';
const VERSION = 1n;

/** The top-level names of one vault file, as they were when its ciphertext had this hash. */
export interface VaultNames {
  readonly sha256: string;
  readonly names: readonly string[];
}

/** White space is left out, so that a checkout's line endings do not matter. */
export function ciphertextHash(bytes: Uint8Array): string {
  return createHash('sha256').update(new TextDecoder().decode(bytes).replace(/\s/g, '')).digest('hex');
}

export interface VaultNamesRecord {
  /** By the path from the project's root. */
  readonly byPath: ReadonlyMap<string, VaultNames>;
  readonly fault?: Diagnostic;
}

/** The record only adds certainty, so a damaged one counts as empty. */
export function readVaultNames(files: ProjectFiles): VaultNamesRecord {
  try {
    return { byPath: entriesIn(files) };
  } catch (error) {
    if (!(error instanceof VarforgeError)) throw error;
    const changes = {
      message: `the vault names are ignored: ${error.message}`,
      hint: 'Write them again with `varforge vault-names`.',
    };
    return { byPath: new Map(), fault: error.with(changes).toDiagnostic() };
  }
}

function entriesIn(files: ProjectFiles): Map<string, VaultNames> {
  const path = posix.join(files.root, VAULT_NAMES_FILE);
  if (files.kind(path) !== 'file') return new Map();
  const data = loadData(readText(files, path), { path: VAULT_NAMES_FILE, trusted: false });
  const refuse = (message: string, source: Source | undefined): VarforgeError =>
    new VarforgeError('syntax', message, { source: source ?? sourceAt(VAULT_NAMES_FILE, 1) });
  const listed = data instanceof Dict && data.get('version') === VERSION ? data.get('files') : undefined;
  if (!(listed instanceof Dict)) throw refuse(`the file is not of version ${VERSION}`, undefined);
  return new Map(
    listed.entries().map(([file, entry]) => {
      const [sha256, names] = entry instanceof Dict ? [entry.get('sha256'), entry.get('names')] : [];
      if (typeof sha256 !== 'string' || !Array.isArray(names))
        throw refuse(`'${toText(file)}' needs 'sha256' and a list of 'names'`, sourceOfKey(listed, file));
      return [toText(file), { sha256, names: names.map(toText) }];
    }),
  );
}

export function vaultNamesText(byPath: ReadonlyMap<string, VaultNames>): string {
  const quoted = (text: string): string => JSON.stringify(text);
  const entries = [...byPath].sort(([one], [other]) => compareText(one, other));
  return [
    '# Written by `varforge vault-names`. It holds no values, and is meant to be committed.',
    `version: ${VERSION}`,
    entries.length > 0 ? 'files:' : 'files: {}',
    ...entries.flatMap(([path, { sha256, names }]) => [
      `  ${quoted(path)}:`,
      `    sha256: ${quoted(sha256)}`,
      names.length > 0 ? '    names:' : '    names: []',
      ...names.map((name) => `      - ${quoted(name)}`),
    ]),
    '',
  ].join('\n');
}
