import { posix } from 'node:path';
import { spend } from '../../diagnostics/budget.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { matchesWildcard } from '../../python/fnmatch.js';
import { text } from '../../python/parameter-types.js';
import { defineFilter } from '../define.js';
import { dirname, joinPath } from './posix-path.js';

const WILDCARD = /[*?[]/;

function matchingNames(files: ProjectFiles, directory: string, pattern: string): string[] {
  if (!WILDCARD.test(pattern)) return [pattern];
  const names = files.list(posix.resolve(files.root, directory));
  spend(names.length);
  return names.filter((name) => (pattern.startsWith('.') || !name.startsWith('.')) && matchesWildcard(name, pattern));
}

export const fileglob = defineFilter({
  name: 'fileglob',
  summary: "Lists the files that match a pattern from the project's root, sorted; a pattern outside it is deferred.",
  params: { pathname: text() },
  run({ pathname }, context) {
    const { files } = context;
    context.markData();
    const fixedEnd = pathname.lastIndexOf('/', WILDCARD.exec(pathname)?.index) + 1;
    const fixed = pathname.slice(0, fixedEnd);
    const [step = ''] = pathname.slice(fixedEnd).split('/');
    const { unopened } = context;
    if (
      fixed.startsWith('~') ||
      unopened.isOutOfReach(posix.resolve(files.root, fixed)) ||
      unopened.isWritten(posix.resolve(files.root, pathname)) ||
      unopened.entriesOf(posix.resolve(files.root, fixed)).some((path) => matchesWildcard(posix.basename(path), step))
    ) {
      return context.answer({ kind: 'file', name: pathname, key: `fileglob:${pathname}` });
    }
    let paths = [WILDCARD.test(pathname) ? dirname(fixed) : fixed];
    for (const pattern of pathname.slice(fixedEnd).split('/')) {
      paths = paths.flatMap((path) => matchingNames(files, path, pattern).map((name) => joinPath([path, name])));
    }
    return paths.filter((path) => !path.endsWith('/') && files.kind(posix.resolve(files.root, path)) === 'file');
  },
});
