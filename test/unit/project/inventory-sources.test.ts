import { describe, expect, it } from 'vitest';
import { ask } from '../../support/ask.js';
import { VAULT_PASSWORD, vaultFile } from '../../support/vault.js';

describe('inventoryFiles', () => {
  const REPO = {
    'ansible.cfg': '[defaults]\ninventory = hosts',
    hosts: '[web]\nold1 at=repo',
    'group_vars/web.yml': 'port: 80',
  };
  const varsOf = async (inventory, inventoryFiles) => {
    const { hosts } = await ask(REPO, { op: 'vars', inventory, inventoryFiles });
    return Object.fromEntries(Object.entries(hosts).map(([name, { vars }]) => [name, vars]));
  };

  it("stand in for the default sources, beside the project's group_vars", async () => {
    expect(await varsOf(undefined, [{ name: 'now.ini', text: '[web]\nnew1' }])).toEqual({ new1: { port: 80 } });
  });

  it('follow the named sources, unless they are named among them', async () => {
    const files = [{ name: 'now', text: 'old1 at=request' }];
    expect((await varsOf(['hosts'], files)).old1.at).toBe('request');
    expect((await varsOf(['now', 'hosts'], files)).old1.at).toBe('repo');
  });

  it('bring a folder with variables of its own', async () => {
    const files = [
      { name: '/srv/prod/b.yml', text: 'web: {hosts: {new1: }}' },
      { name: '/srv/prod/group_vars/web/main.yml', text: 'url: "{{ inventory_dir }}"' },
    ];
    expect(await varsOf(['/srv/prod'], files)).toEqual({ new1: { port: 80, url: '/srv/prod' } });
  });

  it("replace none of the project's other files", async () => {
    const inventoryFiles = [{ name: 'hosts', text: 'new1' }];
    const { hosts } = await ask(REPO, { op: 'render', inventoryFiles, templates: ["{{ lookup('file', 'hosts') }}"] });
    expect(hosts).toEqual({ new1: [{ value: REPO.hosts }] });
  });

  it.each([
    ['now.yml', 'all: {vars: {leak: "{{ password }}"}}'],
    ['/srv/group_vars/all.yml', 'leak: "{{ password }}"'],
    ['now.yml', 'plugin: constructed\nuse_vars_plugins: true\nkeyed_groups: [{key: password}]'],
    ['now.aws_ec2.yml', 'plugin: aws_ec2'],
  ])('read no secret where none is revealed: %s with %j', async (name, text) => {
    const files = { ...REPO, 'group_vars/all.yml': vaultFile('password: hunter2') };
    const inventoryFiles = [
      { name: '/srv/first', text: 'web1' },
      { name: 'second', text: '' },
      { name, text },
    ];
    const request = { op: 'vars', inventoryFiles, vaultPasswords: [VAULT_PASSWORD] };
    expect((await ask(files, request, { allowsReveal: false })).error?.code).toBe('forbidden');
  });
});

describe('enable_plugins', () => {
  const FILES = {
    hosts: 'web1 role=web',
    'tree.yml': 'all: {hosts: {web2: }}',
    'by.config': 'plugin: constructed\nkeyed_groups: [{key: role}]',
  };
  const read = (enabled, inventory) =>
    ask(FILES, { op: 'inventory', inventory, env: { ANSIBLE_INVENTORY_ENABLED: enabled } });

  it('lets a plugin read the files that only it accepts', async () => {
    expect((await read('ansible.builtin.constructed, ini', ['hosts', 'by.config'])).groups._web).toEqual(['web1']);
    expect((await read('advanced_host_list', ['web[1:2],'])).hosts).toEqual(['web1', 'web2']);
  });

  it.each([
    ['yaml', 'hosts', "'ini'"],
    ['ini', 'tree.yml', "'yaml'"],
    ['ini', 'web1,', "'host_list'"],
  ])('refuses with %s alone to read %s', async (enabled, source, plugin) => {
    expect((await read(enabled, [source])).error.message).toContain(plugin);
  });
});

it.each([
  ['iam_role_arn: arn:aws:iam::1:role/x', "'iam_role_arn' is not supported", '--trust'],
  ['endpoint_url: http://example.invalid', "'endpoint_url' is not supported", '--trust'],
  ['use_ssm_inventory: true', "'use_ssm_inventory' is not supported", '--trust'],
  ['hostnames: [ipv6-address]', "'ipv6-address' is not supported", '--trust'],
  ['keyed_group: []', "'keyed_group' is not supported", "'keyed_groups'"],
  ['regions: [example.invalid/]', "'regions' must be a list of regions", ''],
  ['filters: [a]', "'filters' must be a dictionary", ''],
])('refuses the aws_ec2 option %s by name', async (line, cause, hint) => {
  const { error } = await ask(
    { 'aws_ec2.yml': `plugin: aws_ec2\n${line}` },
    { op: 'inventory', inventory: ['aws_ec2.yml'] },
  );
  expect(error).toMatchObject({ source: 'aws_ec2.yml:2', message: expect.stringContaining(cause) });
  expect(error.hint ?? '').toContain(hint);
});
