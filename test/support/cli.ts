import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { temporaryDirectory } from './directories.js';

export const ROOT = join(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/cli.js');
export const SHOP = join(ROOT, 'examples/shop');

/** Nothing of the developer's own Ansible or Varforge settings reaches a test. */
export function cleanEnvironment(settings = {}) {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(?:ANSIBLE_|VARFORGE_|AWS_ENDPOINT|AWS_PROFILE)/.test(name),
  );
  return { ...Object.fromEntries(kept), ...settings };
}

export async function run(program: string, args: string[], { cwd = SHOP, env = {}, input = '' } = {}) {
  const child = spawn(program, args, { cwd, env: cleanEnvironment(env) });
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

/** Runs the built command, by default in the example repo. */
export function varforge(args: string | string[], options = {}) {
  return run(process.execPath, [CLI, ...(typeof args === 'string' ? args.split(' ') : args)], options);
}

/** A copy of the example repo that the current test may change. */
export function copyOfShop(): string {
  const directory = temporaryDirectory();
  cpSync(SHOP, directory, { recursive: true });
  return directory;
}

/** A PATH on which `varforge` is the built command. */
export function pathWithCommand() {
  const bin = temporaryDirectory();
  symlinkSync(CLI, join(bin, 'varforge'));
  return `${bin}:${process.env.PATH}`;
}
