import { posix } from 'node:path';
import { isInside } from './project-files.js';

export interface ProjectPlace {
  /** The project's real path, where that is not its root. The environment names files by it. */
  readonly directory?: string | undefined;
  /** Given where paths may be shown. A variable that could be a token then expands only into a path that exists. */
  readonly exists?: ((path: string) => boolean) | undefined;
}

export interface ProjectBase extends ProjectPlace {
  /** Answers are those of an Ansible that is started here. */
  readonly root: string;
  readonly env: ReadonlyMap<string, string>;
}

/** What the paths in settings are read against. */
export interface PathBase extends ProjectBase {
  /** Where a relative path starts: the folder of the file that sets it, and otherwise the root. */
  readonly folder: string;
}

/** Whether it starts from a home folder or a variable that the environment does not give. */
export function isUnresolved(path: string): boolean {
  return /^(?:~[\w.-]*(?:\/|$)|\$[\w{])/.test(path);
}

function couldBeToken(name: string, value: string): boolean {
  return !/^(?:USER|LOGNAME)$/.test(name) && (!value.startsWith('/') || /(?:KEY|SECRET|TOKEN|PASS\w*)$/i.test(name));
}

function expanded(written: string, base: PathBase, withTokens: boolean): string {
  const { folder, root, env, directory = root } = base;
  const text = written
    .replaceAll('{{CWD}}', () => root)
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare: string | undefined, braced: string) => {
      const name = bare ?? braced;
      const value = name === 'PWD' ? root : env.get(name);
      return value === undefined || (!withTokens && couldBeToken(name, value)) ? whole : value;
    })
    .replace(/^~(?=\/|$)/, () => env.get('HOME') ?? '~');
  if (isUnresolved(text)) return text;
  const path = posix.resolve(folder, text);
  return isInside(directory, path) && !isInside(root, path) ? root + path.slice(directory.length) : path;
}

/** An absolute path, unless it `isUnresolved`. */
export function settingPath(written: string, base: PathBase): string {
  const path = expanded(written, base, true);
  return !base.exists || !written.includes('$') || base.exists(path) ? path : expanded(written, base, false);
}
