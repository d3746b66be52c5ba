import { Layer } from '../../eval/layers.js';
import type { Definition } from '../../project/definitions.js';
import type { Inherited } from '../../project/playbook/inheritance.js';

/**
 * What every part of a task sees, even its loop. The keyword `environment` hides any variable of that name
 * (environment-keyword-hides-a-variable).
 */
export function taskMagic({ environments }: Inherited, searchPath: readonly string[]): Layer {
  const definitions = new Map<string, Definition>([
    ['environment', { raw: environments.map(({ value }) => value) }],
    ['ansible_search_path', { raw: [...searchPath] }],
  ]);
  return Layer.inert('magic', { get: (name) => definitions.get(name), keys: () => [] });
}
