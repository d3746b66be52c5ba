import { posix } from 'node:path';
import { IniSettings } from '../formats/ini-settings.js';
import { type ProjectFiles, readText, relativePath } from '../formats/project-files.js';
import { settingPath } from '../formats/setting-paths.js';

/** Each is also read from `ANSIBLE_<KEY>`. An identity list holds `label@path` entries. */
const PASSWORD_SETTINGS = [
  'vault_password_file',
  'vault_identity_list',
  'become_password_file',
  'connection_password_file',
  'private_key_file',
];

type Variables = ReadonlyMap<string, string>;

/** The files that an ansible.cfg names as holding a password or a key, as absolute paths. */
export function passwordFilesInConfig(files: ProjectFiles, path: string, env: Variables): string[] {
  const settings = new IniSettings(readText(files, path), { path: relativePath(files, path), inlineComments: true });
  const values = PASSWORD_SETTINGS.map((key) => settings.entry('defaults', key)?.value);
  return pathsIn(values, [posix.dirname(path), files.root], env);
}

/** @param folders Where Ansible may be started. */
export function passwordFilesInEnvironment(env: Variables, folders: readonly string[]): string[] {
  const values = PASSWORD_SETTINGS.map((key) => env.get(`ANSIBLE_${key.toUpperCase()}`));
  return pathsIn(values, folders, env);
}

/** Ansible resolves some against its working directory, which is not known, so every reading counts. */
function pathsIn(values: readonly (string | null | undefined)[], folders: readonly string[], env: Variables): string[] {
  return values
    .flatMap((value) => (value ? [value, ...value.split(',')] : []))
    .map((entry) => entry.trim().replace(/^(["'])(.*)\1$/, '$2'))
    .flatMap((entry) => [entry, entry.slice(entry.indexOf('@') + 1)])
    .flatMap((entry) => folders.map((folder) => settingPath(entry, { folder, root: folder, env })));
}
