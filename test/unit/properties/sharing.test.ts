import { expect, it } from 'vitest';
import { precedenceProject } from '../../differential/precedence-project.js';
import { allCases } from '../../support/cases.js';
import { seeded } from '../../support/seeds.js';
import { expectSameUnshared } from '../../support/unshared.js';
import { VAULT_PASSWORD, vaultValue } from '../../support/vault.js';

it.each(seeded(40))('a generated repo is answered the same without sharing (seed $seed)', async ({ random }) => {
  const [{ files, request }, other] = [precedenceProject(random), precedenceProject(random)];
  const base = { ...files, 'group_vars/ga.yml': other.files['group_vars/ga.yml'] };
  const playbook = 'site.yml';
  for (const fields of [{ op: 'vars' }, { op: 'vars', playbook }, { op: 'plan', playbook }, { op: 'diff', base }]) {
    expect(await expectSameUnshared(files, { ...request, ...fields })).not.toHaveProperty('error');
  }
});

it.each(allCases().filter(({ request }) => request.op !== 'inventory'))('so is $name', async ({ files, request }) => {
  await expectSameUnshared(files, { inventory: [], ...request });
});

it("does not share a merged dictionary that has a part of one host's own", async () => {
  const files = {
    'ansible.cfg': '[defaults]\nhash_behaviour = merge\n',
    hosts: 'a\nb\n',
    'host_vars/a.yml': 'limits: {files: 1}\n',
    'host_vars/b.yml': 'limits: {files: 2}\n',
  };
  const { hosts } = await expectSameUnshared(files, { op: 'vars', extraVars: { limits: { cores: 4 } } });
  expect([hosts.a.vars.limits, hosts.b.vars.limits]).toEqual([
    { files: 1, cores: 4 },
    { files: 2, cores: 4 },
  ]);
});

it('keeps apart what differs between hosts in ways that are easy to miss', async () => {
  const templates = [
    '1000000 | random',
    'groups.all | shuffle | first',
    "lookup('template', 'name.j2')",
    "query('varnames', '^only_')",
    "groups.all | map('extract', hostvars, 'zero') | map('default', 1) | list | first",
    "groups.all | map('extract', hostvars, 'password') | join | length",
    "(password if inventory_hostname == 'h01' else '') ~ (groups.all | sort | first)",
    'zero',
    'hostvars[inventory_hostname].zero',
    "ansible_facts.size | default('none')",
    'nested.inner',
  ];
  const variables = templates.map((text, index) => `v${index}: ${JSON.stringify(`{{ ${text} }}`)}\n`).join('');
  const files = {
    hosts: 'h01 zero=0.0\nh02 zero=-0.0\nh03 zero=0\nh04 zero=False\nh05 only_here=1\nh[06:40]\n',
    'name.j2': '{{ inventory_hostname }}',
    'group_vars/all.yml': `${variables}nested: {inner: "{{ inventory_hostname }}"}\npassword: ${vaultValue('pw')}`,
  };
  const facts = { h06: { ansible_size: 1 }, h07: { ansible_size: 2 } };
  const { hosts } = await expectSameUnshared(files, { op: 'vars', facts, vaultPasswords: [VAULT_PASSWORD] });
  expect(hosts.h40.vars).toMatchObject({ v2: 'h40', v5: '<secret>', v6: 'h01', v10: 'h40' });
});
