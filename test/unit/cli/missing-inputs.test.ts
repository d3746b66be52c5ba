import { expect, it } from 'vitest';
import { MissingInputs } from '../../../lib/cli/views/missing-inputs.js';

const VAULT = { kind: 'vault', source: 'group_vars/all/vault.yml:1' };
const ROLE = { kind: 'role', name: 'ntp' };
const FACTS = { kind: 'facts', host: 'web1' };
const RESULT = { kind: 'result', id: 'web1/0', host: 'web1', source: 'site.yml:4' };

function closing(...deferred) {
  const missing = new MissingInputs('payload');
  for (const needs of deferred) missing.add(needs);
  return missing.lines();
}

it('names the input that settles the most, and then the one that adds the most to it', () => {
  expect(closing([VAULT], [VAULT], [RESULT], [VAULT, FACTS], [FACTS, VAULT], [ROLE, FACTS])).toEqual([
    'Provisional values hold unless something that could not be opened overrides them: group_vars/all/vault.yml, the role ntp.',
    'This would settle the most:',
    '  give the vault password (--vault-password-file): 2 payloads',
    "  then give the hosts' facts (--facts, or `varforge facts import`): 2 more payloads",
  ]);
});

it('names two inputs together where neither settles anything alone', () => {
  expect(closing([FACTS, RESULT])).toEqual([
    'This would settle the most:',
    "  give the hosts' facts (--facts, or `varforge facts import`), and give the tasks' results (--results): 1 payload",
  ]);
});

it('says nothing where nothing is deferred', () => {
  expect(closing()).toEqual([]);
});
