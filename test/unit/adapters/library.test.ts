import { expect, it } from 'vitest';
import { Varforge } from '../../../lib/index.js';
import { temporaryDirectory } from '../../support/directories.js';

it('gives an integer that a number cannot hold as a bigint, and takes one', async () => {
  const project = temporaryDirectory({ hosts: 'a shmmax=18446744073692774399 edge=9007199254740991 __proto__=1' });
  const request = { project, inventory: ['hosts'], extraVars: { given: [2n ** 64n + 1n] } };
  const { hosts } = await new Varforge({ environment: {} }).vars(request);
  expect(Object.entries(hosts.a.vars)).toEqual([
    ['shmmax', 18446744073692774399n],
    ['edge', 9007199254740991],
    ['__proto__', 1],
    ['given', [2n ** 64n + 1n]],
  ]);
});
