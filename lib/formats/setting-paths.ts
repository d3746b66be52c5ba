import { posix } from 'node:path';

/** What the paths in settings are read against. */
export interface PathBase {
  /** Where a relative path starts: the folder of the file that sets it, and otherwise the root. */
  readonly folder: string;
  /** The project's root. Answers are those of an Ansible that is started there. */
  readonly root: string;
  readonly env: ReadonlyMap<string, string>;
}

/** Whether it starts from a home folder or a variable that the environment does not give. */
export function isUnresolved(path: string): boolean {
  return /^(?:~[\w.-]*(?:\/|$)|\$[\w{])/.test(path);
}

/** An absolute path, unless it `isUnresolved`. */
export function settingPath(written: string, { folder, root, env }: PathBase): string {
  const expanded = written
    .replaceAll('{{CWD}}', () => root)
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare: string | undefined, braced: string) => {
      const name = bare ?? braced;
      return name === 'PWD' ? root : (env.get(name) ?? whole);
    })
    .replace(/^~(?=\/|$)/, () => env.get('HOME') ?? '~');
  return isUnresolved(expanded) ? expanded : posix.resolve(folder, expanded);
}
