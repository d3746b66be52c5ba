import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

/** Each folder imports only from those before it. */
const FOLDERS =
  'diagnostics python formats jinja plugins templar project eval hosts tasks facts analysis service adapters cli'.split(
    ' ',
  );
const DOES_IO = /^(?:node:(?:fs|child_process|https?|os)|@aws-sdk\/)/;

const imports = readdirSync('lib', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts') && path !== 'index.ts')
  .flatMap((path) =>
    Array.from(readFileSync(join('lib', path), 'utf8').matchAll(/(?:from |import\()'([^']+)'[;)]/g), ([, target]) => ({
      path,
      target,
    })),
  );
const rankOf = (path: string) => FOLDERS.indexOf(path.split('/')[0]);

it('knows every folder', () => {
  expect(readdirSync('lib').sort()).toEqual([...FOLDERS, 'index.ts'].sort());
});

it('runs one way', () => {
  expect(
    imports.filter(({ path, target }) => target.startsWith('.') && rankOf(join(dirname(path), target)) > rankOf(path)),
  ).toEqual([]);
});

it('leaves I/O to the adapters and the command', () => {
  expect(
    imports.filter(({ path, target }) => DOES_IO.test(target) && rankOf(path) < FOLDERS.indexOf('adapters')),
  ).toEqual([]);
});
