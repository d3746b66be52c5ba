import { posix } from 'node:path';
import { AnsibleConfig, parseConfigFile } from '../formats/ansible-config.js';
import { isInside, type ProjectFiles } from '../formats/project-files.js';
import { type ProjectBase, settingPath } from '../formats/setting-paths.js';
import { decodeText } from '../formats/text-file.js';

/** Where Ansible looks for its settings. It reads the first file that exists, and no other. */
export function configCandidates(base: ProjectBase): string[] {
  const named = base.env.get('ANSIBLE_CONFIG');
  return [
    ...(named ? [named, `${named}/ansible.cfg`] : []),
    'ansible.cfg',
    '~/.ansible.cfg',
    '/etc/ansible/ansible.cfg',
  ]
    .map((written) => settingPath(written, { ...base, folder: base.root }))
    .filter((path) => posix.isAbsolute(path));
}

/** @param read Gives nothing where there is no such file. */
export function configFrom(base: ProjectBase, read: (path: string) => Uint8Array | undefined): AnsibleConfig {
  for (const path of configCandidates(base)) {
    const bytes = read(path);
    if (!bytes) continue;
    const shown = isInside(base.root, path) ? posix.relative(base.root, path) : path;
    return new AnsibleConfig(parseConfigFile(decodeText(bytes, shown), path, shown), base.root, base.env, base);
  }
  return new AnsibleConfig(undefined, base.root, base.env, base);
}

export function readConfig(files: ProjectFiles, env: ReadonlyMap<string, string>): AnsibleConfig {
  const { root, installation } = files;
  const base = {
    root,
    env,
    directory: installation?.directory,
    exists: (path: string) => files.kind(path) !== undefined,
  };
  return configFrom(base, (path) =>
    files.kind(path) === 'file' ? files.read(path) : installation?.readSettings(path),
  );
}
