import { expect, it } from 'vitest';
import { inertJson } from '../../../lib/cli/terminal.js';

it('escapes what a terminal would act on in JSON, wherever the chunks end', () => {
  const value = { 'k\u202e': 'é\u009b2J\u001b[0m\u007f\u2028\u2066😀' };
  const bytes = Array.from(Buffer.from(JSON.stringify(value)), (byte) => Uint8Array.of(byte));
  const shown = [...inertJson(bytes)].join('');
  expect(shown).toBe(String.raw`{"k\u202e":"é\u009b2J\u001b[0m\u007f\u2028\u2066😀"}`);
  expect(JSON.parse(shown)).toEqual(value);
});
