import { expect, it } from 'vitest';
import { Inventory } from '../../../lib/project/inventory/inventory.js';
import { findVarsFiles, unusedVarsFiles, varsFilesFor } from '../../../lib/project/vars-folders.js';
import { projectOf } from '../../support/projects.js';

const { project } = projectOf(
  Object.fromEntries(
    [
      'group_vars/all.json',
      'group_vars/README.md',
      'group_vars/web.yml',
      'group_vars/web/b.yml',
      'group_vars/web/a/deep',
      'group_vars/web/conf.d/skipped.yml',
      'group_vars/web/notes.txt',
      'group_vars/wbe1.yml',
      'host_vars/localhost.yml',
      'host_vars/db.example.com',
      'host_vars/db.exmaple.com.yml',
    ].map((path) => [path, '']),
  ),
);

it('lists the files of a group in load order', () => {
  expect(varsFilesFor(project, '/project', 'group_vars', 'web')).toEqual([
    '/project/group_vars/web/a/deep',
    '/project/group_vars/web/b.yml',
  ]);
  expect(varsFilesFor(project, '/project', 'group_vars', 'db')).toEqual([]);
});

it('passes over a directory when asked to, or when an extension is tried first', () => {
  const file = ['/project/group_vars/web.yml'];
  expect(findVarsFiles(project, '/project/group_vars', 'web', { allowDirectory: false })).toEqual(file);
  expect(
    findVarsFiles(project, '/project/group_vars', 'web', { allowDirectory: true, extensions: ['.yml', ''] }),
  ).toEqual(file);
});

it('names the files that are never read, and why', () => {
  const inventory = new Inventory(project.config);
  inventory.addGroup('web');
  inventory.addHost('db.example.com');
  expect(unusedVarsFiles(project, '/project', inventory)).toMatchObject([
    { path: '/project/group_vars/wbe1.yml', reason: 'unmatched' },
    { path: '/project/group_vars/web.yml', reason: 'hidden' },
    { path: '/project/host_vars/db.exmaple.com.yml', reason: 'unmatched', hint: "Did you mean 'db.example.com'?" },
  ]);
});
