import { splitSource } from '../../../diagnostics/diagnostic.js';
import { isConnectionVariable } from '../../../eval/connection-names.js';
import type { Fault } from '../report.js';
import type { Vocabulary } from '../vocabulary.js';
import { ANSIBLE_VARIABLES } from './fact-names.js';
import { meantBy } from './likeness.js';
import type { Reference } from './references.js';

/**
 * The variables that nothing reads, and whose names are very like one that is read.
 * @param places Where each variable is defined.
 */
export function misspeltOverrides(
  places: ReadonlyMap<string, ReadonlySet<string>>,
  references: readonly Reference[],
  vocabulary: Vocabulary,
): Fault[] {
  const read = new Set(references.map(({ name }) => name));
  const settable = new Set(
    references.filter(({ name, isGuarded }) => isGuarded || places.has(name)).map(({ name }) => name),
  );
  return [...places].flatMap(([name, sources]) => {
    if (read.has(name) || isConnectionVariable(name) || ANSIBLE_VARIABLES.includes(name)) return [];
    const meant = meantBy(name, name.startsWith('ansible_') ? [...ANSIBLE_VARIABLES, ...settable] : settable);
    if (meant === undefined || vocabulary.isRead(name)) return [];
    // Whoever wrote both names in one file meant two variables.
    const others = ANSIBLE_VARIABLES.includes(meant) ? [] : [...(places.get(meant) ?? [])];
    const filesWithBoth = new Set(others.map((source) => splitSource(source).path));
    // A role's default overrides nothing, so it can only be meant for that role.
    const isMeantAt = (path: string): boolean => {
      const role = /^(.*\/)defaults\//.exec(path)?.[1];
      return role === undefined || references.some((each) => each.name === meant && each.source?.startsWith(role));
    };
    const fault = {
      code: 'misspelt',
      message: `nothing reads '${name}'`,
      subject: name,
      hint: `Did you mean '${meant}'?`,
    } as const;
    return [...sources]
      .filter((source) => !filesWithBoth.has(splitSource(source).path) && isMeantAt(source))
      .map((source) => ({ ...fault, source }));
  });
}
