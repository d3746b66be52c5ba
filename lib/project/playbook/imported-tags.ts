// import_playbook takes a variable called `tags` for a list of tags, so no imported play has it (tags-among-imported-vars).
import { VarforgeError } from '../../diagnostics/errors.js';
import { writtenText } from '../../formats/source-values.js';
import { type Definition, type ReadonlyDefinitions, withoutNames } from '../definitions.js';
import type { Written } from './shapes.js';

function asTags(definition: Definition | undefined): Written[] {
  if (!definition || definition.raw === null) return [];
  const { raw: value, source } = definition;
  if (writtenText(value) !== undefined) return [{ value, source }];
  throw new VarforgeError('syntax', "Ansible cannot import a play whose variable 'tags' is not text", {
    source,
    hint: 'Rename the variable.',
  });
}

/**
 * @param tables The play's variables, then those of its importers from the innermost on.
 * @param hasTags Whether the play has tags of its own. Ansible loses the innermost import's unless it has.
 */
export function takeTags(
  tables: readonly ReadonlyDefinitions[],
  hasTags: boolean,
): { variables: ReadonlyDefinitions[]; tags: Written[] } {
  const [own, innermost, ...outer] = tables.map((table) => table.get('tags'));
  const first = asTags(innermost ?? own);
  return {
    variables: tables.map((table) => withoutNames(table, ['tags'])),
    tags: [...(hasTags ? first : []), ...outer.flatMap(asTags)],
  };
}
