import { expect } from 'vitest';
import { ask } from './ask.js';

/** As `ask`, having checked that an engine which shares nothing between hosts responds alike. */
export async function expectSameUnshared(files, request) {
  const fixed = { now: 0, seed: 1, ...request };
  const shared = await ask(files, fixed);
  expect(shared).toEqual(await ask(files, fixed, { sharesNothing: true }));
  return shared;
}
