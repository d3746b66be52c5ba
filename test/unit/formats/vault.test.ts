import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decryptVault, encryptVault, isVault } from '../../../lib/formats/vault.js';
import { faultOf } from '../../support/projects.js';

// Written by ansible-vault.
const ENVELOPE = `$ANSIBLE_VAULT;1.2;AES256;dev
30613965663166633233323530333561303636363835613164363762636266636336633565643366
6365346639323436653337316662363932343262346430390a623864303639633861386332383835
31346664613931616236363336396565666333316133396434356634663130323831633030303361
6137636137386236330a666130343036346434323038303831333664616666356438323563356361
6664
`;

const decrypt = (envelope: string, ...passwords: string[]) => Buffer.from(decryptVault(envelope, passwords)).toString();

it.each([
  ['as written', ENVELOPE],
  ['with CRLF', ENVELOPE.replaceAll('\n', '\r\n')],
  ['with a byte order mark', `\ufeff${ENVELOPE}`],
  ['with trailing spaces and no final line break', ENVELOPE.replaceAll('\n', ' \n').trimEnd()],
])('decrypts an envelope %s', (_, envelope) => {
  expect(isVault(Buffer.from(envelope))).toBe(true);
  expect(decrypt(envelope, 'wrong', 'fake-dev')).toBe('two');
});

it('writes the same envelope as ansible-vault for the same salt', () => {
  const salt = Buffer.from('0a9ef1fc2325035a066685a1d67bcbfcc6c5ed3fce4f9246e371fb69242b4d09', 'hex');
  expect(encryptVault(Buffer.from('two'), 'fake-dev', salt, 'dev')).toBe(ENVELOPE);
});

it.each([
  [ENVELOPE, ['wrong'], 'no vault password decrypts'],
  [ENVELOPE.slice(0, -5), ['fake-dev'], 'damaged'],
  [ENVELOPE.replace('3061', '<<<<'), ['fake-dev'], 'damaged'],
  [ENVELOPE.replace('AES256', 'AES'), ['fake-dev'], 'must start with'],
])('names the cause of failure %#', (envelope, passwords, cause) => {
  expect(faultOf(() => decrypt(envelope, ...passwords))).toMatchObject({
    code: 'vault',
    message: expect.stringContaining(cause),
  });
});

it('reads back whatever it wrote', () => {
  const property = fc.property(
    fc.uint8Array({ maxLength: 40, size: 'max' }),
    fc.string({ unit: 'grapheme' }),
    (plain, password) => {
      expect([...decryptVault(encryptVault(plain, password, Buffer.from('salt')), [password])]).toEqual([...plain]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 20 });
});
