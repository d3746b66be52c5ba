import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';

/** Git sets these for a hook. They would lead it to the wrong place from a subfolder or a submodule. */
const SET_FOR_HOOKS = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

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

function isInRepository(directory: string): boolean {
  return (
    existsSync(join(directory, '.git')) || (directory !== dirname(directory) && isInRepository(dirname(directory)))
  );
}

/**
 * What git ignores under a directory, by relative path. An ignored folder is listed without its members.
 * Nothing if no repository holds the directory, or git is not installed or does not trust the repository.
 */
export function ignoredPaths(directory: string): string[] | undefined {
  if (!isInRepository(directory)) return undefined;
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const { status, stdout } = spawnGit(directory, listing, '');
  if (status !== 0) return undefined;
  // Git also lists a folder that holds nothing but ignored files, and then lists those files after it.
  const paths = records(stdout).filter((path, at, all) => !(path.endsWith('/') && all[at + 1]?.startsWith(path)));
  if (paths.length === 1 && paths[0] === './') return undefined;
  return paths.filter((path) => path !== './').map((path) => path.replace(/\/$/, ''));
}

/** What git tracks under a directory, by relative path. Nothing if no repository holds it, or one ignores it whole. */
export function trackedPaths(directory: string): string[] | undefined {
  if (!isInRepository(directory)) return undefined;
  const paths = records(git(directory, ['ls-files', '-z']));
  return paths.length === 0 && tryGit(directory, ['check-ignore', '--quiet', '.']) ? undefined : paths;
}

function spawnGit(cwd: string, args: readonly string[], input: string): SpawnSyncReturns<Buffer> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !SET_FOR_HOOKS.test(name)));
  return spawnSync('git', args, { cwd, input, env, maxBuffer: Number.POSITIVE_INFINITY });
}

function runGit(cwd: string, args: readonly string[], input: string): SpawnSyncReturns<Buffer> {
  const outcome = spawnGit(cwd, args, input);
  if (outcome.status !== null || !outcome.error) return outcome;
  throw new VarforgeError('unavailable', `could not run git: ${outcome.error.message}`, { hint: 'Install git.' });
}
