import { locating } from '../../diagnostics/errors.js';
import { presume, unlessUnknown } from '../../eval/attempt.js';
import { isConstant } from '../../eval/cells.js';
import { finalize, revealed } from '../../eval/finalize.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import type { Task } from '../../project/playbook/nodes.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';

/** Tags are templated once for all hosts. `undefined` where they cannot be known, which makes the run's course provisional. */
export function tagsOf(task: Task, scopes: PlayScopes): string[] | undefined {
  return unlessUnknown(scopes.fleet.session, () => knownTagsOf(task, scopes));
}

function knownTagsOf({ inherited }: Task, scopes: PlayScopes): string[] {
  const evaluate = (raw: Value): Value =>
    presume(scopes.fleet.session, 'flow', () =>
      revealed(finalize(scopes.scope(undefined, inherited).bind(raw, 'tags'))),
    );
  return inherited.tags.flatMap(({ value, source }) => {
    const tags = isConstant(value) ? value : locating(source, () => evaluate(value));
    return [tags].flat(2).flatMap((tag) =>
      toText(tag)
        .split(',')
        .map((part) => part.trim()),
    );
  });
}

export function isSelected(own: readonly string[], wanted: readonly string[], skipped: readonly string[]): boolean {
  const isTagged = own.length > 0;
  const tags = isTagged ? own : ['untagged'];
  const names = (list: readonly string[]): boolean => tags.some((tag) => list.includes(tag));
  const isUsual = !tags.includes('never') && (wanted.includes('all') || (wanted.includes('tagged') && isTagged));
  if (!(tags.includes('always') || isUsual || names(wanted))) return false;
  if (skipped.includes('all')) return tags.includes('always') && !skipped.includes('always');
  return !names(skipped) && !(skipped.includes('tagged') && isTagged);
}
