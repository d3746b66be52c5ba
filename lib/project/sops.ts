import type { Source } from '../diagnostics/diagnostic.js';
import type { AnsibleConfig } from '../formats/ansible-config.js';
import { Unknown } from '../formats/source-values.js';
import type { Definitions, ReadonlyDefinitions } from './definitions.js';

const SOPS_FILE = /\.sops\.(?:ya?ml|json)$/;
export const SOPS_PLUGIN = 'community.sops.sops';
export const SOPS_EXTENSIONS = ['.sops.yaml', '.sops.yml', '.sops.json'];

export function readsSopsFiles(config: AnsibleConfig): boolean {
  return config.get('VARIABLE_PLUGINS_ENABLED').includes(SOPS_PLUGIN);
}

/** Whether the vars plugin would decrypt the file. */
export function isSopsFile(path: string, config: AnsibleConfig): boolean {
  return SOPS_FILE.test(path) && /\/(?:group|host)_vars\//.test(path) && readsSopsFiles(config);
}

/** A sops file's names are in clear, and its values are not. */
export function sopsVariables(written: ReadonlyDefinitions, source: Source): Definitions {
  const unknown = new Unknown([{ kind: 'plugin', name: SOPS_PLUGIN, source }]);
  return new Map(
    [...written].flatMap(([name, definition]) =>
      name === 'sops' ? [] : [[name, { raw: unknown, source: definition.source }]],
    ),
  );
}
