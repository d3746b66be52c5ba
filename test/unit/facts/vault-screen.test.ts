import { describe, expect, it } from 'vitest';
import { readFactFile } from '../../../lib/facts/fact-file.js';
import { VaultScreen } from '../../../lib/facts/vault-screen.js';
import { readPlainSources } from '../../../lib/service/read-plain-sources.js';
import { memoryBackend } from '../../support/ask.js';
import { playOf } from '../../support/plays.js';
import { vaultFile, vaultValue } from '../../support/vault.js';

const PLAIN = {
  'group_vars/all': 'version: "2.1"\n',
  'site.yml': playOf(
    'set_fact: {cacheable: true, dsn: "db://{{ pw }}", pin: "{{ n }}", ansible_token_hash: "{{ pw | hash }}"}',
    'set_fact: {cacheable: true, release: "{{ version }}", ports: [80, 443]}',
    'set_fact: cacheable=true stage=prod',
  ),
};

const FACTS = {
  ...{ ansible_kernel: '6', packages: {}, module_setup: true },
  ...{ dsn: 'db://hunter2', pin: 918273, ansible_token_hash: 'f3bb' },
  ...{ release: '2.1', ports: [80, 443], stage: 'prod' },
};

async function suspects(files, document) {
  const content = Buffer.from(JSON.stringify(document));
  const { facts, marks } = readFactFile({ path: 'web', content, modifiedAt: 0 });
  return new VaultScreen(() => readPlainSources('shop', memoryBackend({ shop: files }))).suspects(facts, marks);
}

describe('a file of the cache before ansible-core 2.19', () => {
  it.each([
    { 'vars/secret.yml': vaultFile('pw: hunter2') },
    { 'vars/secret.yml': `pw: ${vaultValue('hunter2')}` },
    { 'ansible.cfg': '[defaults]\nvault_password_file = ~/.pw\n' },
  ])('loses what tasks computed, in a project with a vault (%#)', async (vault) => {
    expect(await suspects({ ...PLAIN, ...vault }, FACTS)).toEqual(['dsn', 'pin', 'ansible_token_hash']);
  });

  it('loses nothing in a project without one', async () => {
    expect(await suspects(PLAIN, FACTS)).toEqual([]);
  });
});

describe('a later file', () => {
  const ORIGIN = { path: '/elsewhere.yml', line_num: 1, col_num: 1, __ansible_type: 'Origin' };
  const tagged = (value, ...tags) => ({ value, tags: [ORIGIN, ...tags], __ansible_type: '_AnsibleTaggedStr' });
  const facts = {
    ansible_kernel: '6',
    ansible_computed: tagged('db://hunter2'),
    copied: tagged('hunter2', { __ansible_type: 'TrustedAsTemplate' }),
  };
  const document = { __payload__: JSON.stringify(facts) };

  it('loses a value that was copied from a vault file, which Ansible does not mark', async () => {
    expect(await suspects({ 'secret.yml': vaultFile('pw: hunter2') }, document)).toEqual([
      'ansible_computed',
      'copied',
    ]);
  });

  it('loses computed text in any project, since the vault may have come from outside', async () => {
    expect(await suspects({}, document)).toEqual(['ansible_computed']);
  });
});
