import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';

const filesIn = (folder: string, ending: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith(ending))
    .map((path) => join(folder, path));

const COMMENT = /\/\*[\s\S]*?\*\/|(?<=^|\s)\/\/ .*/gm;
/** A comment cites a case by its name in round brackets. */
const CITATION = /(?<=\s)\(([a-z][a-z\d]*(?:-[a-z\d]+)+)\)/g;

it('cites only cases that exist', () => {
  const cases = new Set(filesIn('test/cases', '.txtar').map((path) => basename(path, '.txtar')));
  const citations = filesIn('lib', '.ts').flatMap((path) =>
    (readFileSync(path, 'utf8').match(COMMENT) ?? []).flatMap((comment) =>
      Array.from(comment.matchAll(CITATION), ([, name]) => ({ path, name })),
    ),
  );
  expect(citations.length).toBeGreaterThan(20);
  expect(citations.filter(({ name }) => !cases.has(name))).toEqual([]);
});
