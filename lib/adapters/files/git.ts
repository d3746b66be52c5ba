import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';

/** Nothing if git fails. `args` go to git as they are, through no shell. */
export function tryGit(directory: string, args: readonly string[], input = ''): Buffer | undefined {
  const { status, stdout } = runGit(directory, args, input);
  return status === 0 ? stdout : undefined;
}

export function git(directory: string, args: readonly string[], input = ''): Buffer {
  const { status, stdout, stderr } = runGit(directory, args, input);
  if (status === 0) return stdout;
  throw new VarforgeError('unavailable', `git failed in '${directory}': ${stderr.toString().trim()}`);
}

/** The records of output that was asked for with `-z`. */
export function records(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

/** What git ignores under a directory, by relative path. An ignored folder is listed without its members. */
export function ignoredPaths(directory: string): string[] {
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const insideRepository = tryGit(directory, ['rev-parse', '--show-toplevel']) !== undefined;
  const ignoredAsWhole = insideRepository && tryGit(directory, ['check-ignore', '--quiet', '.']) !== undefined;
  const output = insideRepository && !ignoredAsWhole ? git(directory, listing) : gitOnPlainFolder(directory, listing);
  return records(output).map((path) => path.replace(/\/$/, ''));
}

/** A folder that no repository tracks still has its .gitignore files, and git reads them only for a repository. */
function gitOnPlainFolder(directory: string, args: readonly string[]): Buffer {
  const repository = mkdtempSync(join(tmpdir(), 'varforge-'));
  try {
    git(repository, ['init', '--quiet', '--bare']);
    return git(directory, [`--git-dir=${repository}`, '--work-tree=.', ...args]);
  } finally {
    rmSync(repository, { recursive: true, force: true });
  }
}

function runGit(cwd: string, args: readonly string[], input: string): SpawnSyncReturns<Buffer> {
  const outcome = spawnSync('git', args, { cwd, input, maxBuffer: Number.POSITIVE_INFINITY });
  if (outcome.status !== null || !outcome.error) return outcome;
  throw new VarforgeError('unavailable', `could not run git: ${outcome.error.message}`, { hint: 'Install git.' });
}
