import { VarforgeError } from '../../diagnostics/errors.js';
import { OfScope } from '../../eval/cells.js';
import { Layer } from '../../eval/layers.js';
import { writtenText } from '../../formats/source-values.js';
import type { Definition } from '../../project/definitions.js';
import type { Inherited } from '../../project/playbook/inheritance.js';
import { equals } from '../../python/compare.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';

const REPEATED = new OfScope(() => {
  const message =
    "in an include or a role, Ansible repeats the entries of the play's list in the variable 'environment'";
  throw new VarforgeError('unsupported', message, { hint: 'The keyword hides a variable of that name. Rename yours.' });
});

function asWritten(raw: Value): Value {
  if (raw instanceof Dict) return new Dict(raw.entries().map(([key, member]) => [key, asWritten(member)]));
  return writtenText(raw) ?? raw;
}

/** Equal neighbours count once (environment-variable-drops-repeats). */
function entriesOf({ environments }: Inherited): Value[] {
  const values = environments.map(({ value }) => value);
  return values.filter((value, at) => at === 0 || !equals(asWritten(value), asWritten(values[at - 1] as Value)));
}

function environmentList(inherited: Inherited, ofPlay: Inherited): Value {
  return inherited.folders.length > 1 && entriesOf(ofPlay).length > 1 ? REPEATED : entriesOf(inherited);
}

/**
 * What every part of a task sees, even its loop. The keyword `environment` hides any variable of that name
 * (environment-keyword-hides-a-variable).
 */
export function taskMagic(inherited: Inherited, ofPlay: Inherited, searchPath: readonly string[]): Layer {
  const definitions = new Map<string, Definition>([
    ['environment', { raw: environmentList(inherited, ofPlay) }],
    ['ansible_search_path', { raw: [...searchPath] }],
  ]);
  return Layer.inert('magic', { get: (name) => definitions.get(name), keys: () => [] });
}
