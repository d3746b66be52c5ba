import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { encryptVault } from '../../lib/formats/vault.js';
import { varforge } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';
import { VAULT_PASSWORD, vaultFile } from '../support/vault.js';

const REPO = {
  hosts: '[web]\nweb1\n[db]\ndb1\n',
  'group_vars/all.yml': 'user: app\n',
  'group_vars/web/vault.yml': vaultFile('token: MARKER\n'),
  'group_vars/db.yml': encryptVault(Buffer.from('key: MARKER\n'), 'other', new Uint8Array(32)),
  'roles/app/files/credentials.yml': vaultFile('MARKER: 1\n'),
  '.varforge-vault-names.yml': '<<<<<<< HEAD\n',
  first: VAULT_PASSWORD,
  second: 'other',
};

it('records the names that each password opens, keeps those of the others, and writes no secret', async () => {
  const cwd = temporaryDirectory(REPO);
  const first = await varforge('vault-names --vault-password-file first', { cwd });
  expect(first).toMatchObject({ status: 0, stderr: expect.stringContaining('group_vars/db.yml') });
  await varforge('vault-names --vault-password-file second', { cwd });
  const text = readFileSync(join(cwd, '.varforge-vault-names.yml'), 'utf8');
  expect(text).not.toContain('MARKER');
  expect(parse(text)).toEqual({
    version: 1,
    files: {
      'group_vars/db.yml': { sha256: expect.any(String), names: ['key'] },
      'group_vars/web/vault.yml': { sha256: expect.any(String), names: ['token'] },
    },
  });
  const { web1 } = JSON.parse((await varforge('vars -i hosts --json', { cwd })).stdout).hosts;
  expect([web1.vars, Object.keys(web1.deferred)]).toEqual([{ user: 'app' }, ['token']]);
});

it('leaves the record alone without a password', async () => {
  const cwd = temporaryDirectory(REPO);
  const { status, stderr } = await varforge('vault-names', { cwd });
  expect([status === 0, stderr]).toEqual([false, expect.stringContaining('--vault-password-file')]);
  expect(readFileSync(join(cwd, '.varforge-vault-names.yml'), 'utf8')).toBe(REPO['.varforge-vault-names.yml']);
});
