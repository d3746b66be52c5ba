import { posix } from 'node:path';
import { AnsibleConfig, parseConfigFile } from '../formats/ansible-config.js';
import { type ProjectFiles, relativePath } from '../formats/project-files.js';
import { settingPath } from '../formats/setting-paths.js';
import { decodeText } from '../formats/text-file.js';

/** Where Ansible looks for its settings. It reads the first file that exists, and no other. */
export function configCandidates(root: string, env: ReadonlyMap<string, string>): string[] {
  const named = env.get('ANSIBLE_CONFIG');
  return [
    ...(named ? [named, `${named}/ansible.cfg`] : []),
    'ansible.cfg',
    '~/.ansible.cfg',
    '/etc/ansible/ansible.cfg',
  ]
    .map((written) => settingPath(written, { folder: root, root, env }))
    .filter((path) => posix.isAbsolute(path));
}

export function readConfig(files: ProjectFiles, env: ReadonlyMap<string, string>): AnsibleConfig {
  const path = configCandidates(files.root, env).find((candidate) => files.kind(candidate) === 'file');
  if (path === undefined) return new AnsibleConfig(undefined, files.root, env);
  const shown = relativePath(files, path);
  return new AnsibleConfig(parseConfigFile(decodeText(files.read(path), shown), path, shown), files.root, env);
}
