import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Varforge } from '../../lib/index.js';
import { run, varforge } from '../support/cli.js';
import { commitAll, temporaryDirectory, writeFiles } from '../support/directories.js';
import { VAULT_PASSWORD, vaultFile } from '../support/vault.js';

const FILTERS = `
import os, signal, sys, time
from jinja2 import pass_context

def noisy(value):
    print('{"value": 0}'); print('oh', file=sys.stderr); os.system('echo out')
    return value

def hang(value):
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    time.sleep(600)

def fail(value):
    raise ValueError(f'cannot use {value}')

class FilterModule:
    def filters(self):
        return {
            'same': lambda value: value, 'noisy': noisy, 'hang': hang, 'fail': fail,
            'die': lambda value: os._exit(3), 'leave': lambda value: sys.exit('bye'),
            'pairs': lambda value, by=1: [(key, value[key] * by) for key in value],
            'template': lambda value: '{{ 6 * 7 }}', 'pid': lambda value: os.getppid(),
            'port_of': lambda hosts, name: hosts[name]['port'], 'odd': lambda value: object(),
            'seen': pass_context(lambda context, name: context.get(name)),
            'upper': lambda value: 'own ' + value, 'comp' + 'uted': lambda value: 'found',
        }
`;

const LOOKUP = `
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        if options.get('file'):
            return [self._loader.load_from_file(self.find_file_in_search_path(variables, 'files', terms[0]))]
        if options.get('copy'):
            variables = dict(variables)
        if options.get('host'):
            return [variables['hostvars'][options['host']]['port'] + variables['port']]
        self._templar.available_variables = variables
        return [self._templar.template(variables.get(term, 'absent')) for term in terms]
`;

const REPO = {
  'ansible.cfg': '[defaults]\ninventory = hosts\nvault_password_file = missing\n',
  hosts: 'web1 port=81\nweb2 port=82\n',
  'group_vars/all/main.yml':
    'broken: "{{ nope }}"\nnested: "{{ port | same }}"\nday: 2024-02-29\nlater: "{{ lookup(\'pipe\', \'date\') }}"',
  'filter_plugins/own.py': FILTERS,
  'test_plugins/own.py': "class TestModule:\n    def tests(self):\n        return {'above': lambda a, b: a > b}\n",
  'lookup_plugins/own.py': LOOKUP,
  'collections/ansible_collections/acme/tools/plugins/filter/all.py':
    "class FilterModule:\n    def filters(self):\n        return {'twice': lambda value: value * 2}\n",
};

const trusting = (environment = {}) => new Varforge({ trust: true, environment: { ...process.env, ...environment } });

async function render(project, templates, fields = {}, service = trusting()) {
  return (await service.render({ project, hosts: 'web1', templates, ...fields })).hosts.web1;
}

function withScript(directory: string, name: string, text: string): void {
  writeFiles(directory, { [name]: text });
  chmodSync(join(directory, name), 0o755);
}

describe('filters, tests and lookups', () => {
  it('give what they give in Ansible', async () => {
    const templates = [
      "{{ [1.0, 2 ** 70, -0.0, none, true, 'é\\n', {1: 2, 'a': []}] | same | string }}",
      "{{ [day, 'a'.encode(), '2024-01-02 03:04:05' | to_datetime] | same | map('string') | list }}",
      "{{ {'b': 1, 'a': 2} | pairs(by=1.5) | string }}",
      '{{ 1 | template }}',
      "{{ {'a': omit, 'b': [omit, 1]} | same | dict2items | map(attribute='key') | list }}",
      "{{ hostvars | port_of('web2') }}",
      "{{ ['port', 'nested', 'none_such'] | map('seen') | list }}",
      "{{ query('own', 'nested', 'none_such', 'inventory_hostname') }}",
      "{{ lookup('own', host='web2') }}",
      "{{ [1, 5] | select('above', 2) | list }}",
      "{{ ['a' | upper, 'a' | ansible.builtin.upper, 1 | computed, 2 | acme.tools.twice] }}",
      "{{ nope | same | default('fallback') }}",
      "{{ ['same' is filter, 'acme.tools.twice' is filter] }}",
    ];
    const cwd = temporaryDirectory({
      ...REPO,
      missing: 'unused',
      'site.json': JSON.stringify([
        {
          hosts: 'web1',
          gather_facts: false,
          tasks: [{ debug: { msg: templates.map((each) => `${each.slice(0, -2)} | to_json }}`) } }],
        },
      ]),
    });
    const { stdout } = await run('ansible-playbook', ['site.json'], { cwd });
    const expected = JSON.parse(/=> (\{.*\n\})/s.exec(stdout)[1]).msg.map((json) => ({ value: JSON.parse(json) }));
    expect(await render(cwd, templates)).toEqual(expected);
  });

  it('spoil only their own value when they raise, print, hang or die', async () => {
    const templates = ['fail', 'noisy', 'hang', 'same', 'die', 'leave', 'odd', 'same'].map(
      (name) => `{{ 7 | ${name} }}`,
    );
    const service = trusting({ VARFORGE_LIMIT_PLUGIN_MILLISECONDS: '2000' });
    const failure = (code, text) => ({ error: { code, message: expect.stringContaining(text) } });
    const nested = ["{{ lookup('own', 'dying') }}", "{{ lookup('own', 'broken') }}", "{{ lookup('own', 'port') }}"];
    const fields = { extraVars: { dying: '{{ 1 | die }}' } };
    expect(await render(temporaryDirectory(REPO), [...templates, ...nested], fields, service)).toMatchObject([
      failure('template', 'cannot use 7'),
      { value: 7 },
      failure('limit', "the filter 'hang' hangs"),
      { value: 7 },
      failure('failed', 'exit code 3'),
      failure('template', 'bye'),
      failure('unsupported', 'of the type object'),
      { value: 7 },
      failure('failed', "the filter 'die' ended"),
      failure('undefined', 'nope'),
      { value: 81 },
    ]);
  });

  it('leave deferred what is deferred, and take an answer over a call', async () => {
    const project = temporaryDirectory(REPO);
    const templates = [
      "{{ lookup('pipe', 'touch ran') }}",
      "{{ lookup('own', 'later') }}",
      '{{ 1 | no.such.thing }}',
      '{{ 1 | die }}',
      "{{ lookup('own', 'ansible_fqdn') }}",
      "{{ 'ansible_fqdn' | seen }}",
    ];
    expect(await render(project, templates, { answers: { 'die(1)': 'spared' } })).toMatchObject([
      { deferred: [{ key: 'pipe:touch ran' }] },
      { deferred: [{ key: 'pipe:date' }] },
      { deferred: [{ kind: 'plugin' }] },
      { value: 'spared' },
      { deferred: [{ kind: 'facts' }] },
      { deferred: [{ kind: 'facts' }] },
    ]);
    expect(existsSync(join(project, 'ran'))).toBe(false);
  });

  it('may copy all the variables, among them the one that calls them', async () => {
    const variables = 'caller: "{{ lookup(\'own\', \'port\', copy=true) }}"\nuser: "{{ caller }}"';
    const project = temporaryDirectory({ ...REPO, 'group_vars/all/main.yml': variables });
    const fields = { env: { ANSIBLE_GATHERING: 'explicit' } };
    expect(await render(project, ['{{ caller }}', '{{ user }}'], fields)).toEqual([{ value: 81 }, { value: 81 }]);
  });

  it('keep a secret secret, however it reaches them', async () => {
    const vault = vaultFile('password: hunter2\n');
    const project = temporaryDirectory({ ...REPO, 'group_vars/all/vault.yml': vault, 'files/vault.yml': vault });
    const templates = [
      '{{ password | same }}',
      '{{ password | fail }}',
      "{{ lookup('own', 'password') }}",
      "{{ lookup('own', 'vault.yml', file=true).password }}",
    ];
    const fields = { vaultPasswords: [VAULT_PASSWORD] };
    expect(JSON.stringify(await render(project, templates, fields))).not.toContain('hunter2');
    const shown = await render(project, templates, { ...fields, reveal: true });
    expect(shown.map((outcome) => JSON.stringify(outcome).includes('hunter2'))).toEqual([true, true, true, true]);
  });

  it('run in one process, which sees a change of their code', async () => {
    const project = temporaryDirectory(REPO);
    const [before] = await render(project, ['{{ 1 | pid }}']);
    writeFiles(project, { 'filter_plugins/own.py': FILTERS.replace("'found'", "'changed'") });
    expect(await render(project, ['{{ 1 | pid }}', '{{ 1 | computed }}'])).toEqual([before, { value: 'changed' }]);
  });

  it('say why their file does not load', async () => {
    const project = temporaryDirectory({ ...REPO, 'filter_plugins/own.py': `import not_installed\n${FILTERS}` });
    expect(JSON.stringify(await render(project, ['{{ 1 | same }}']))).toContain("No module named 'not_installed'");
  });

  it('are found in a role, and each side of a diff runs its own', async () => {
    const plugin = (word) =>
      `class FilterModule:\n    def filters(self):\n        return {'word': lambda value: '${word}'}\n`;
    const cwd = temporaryDirectory({
      ...REPO,
      'site.yml':
        '- hosts: web1\n  gather_facts: false\n  tasks: [{command: "{{ 1 | same }}"}, {include_role: {name: app}}]',
      'roles/app/tasks/main.yml': '- command: "{{ 1 | word }}"',
      'roles/app/filter_plugins/words.py': plugin('before'),
    });
    commitAll(cwd);
    writeFiles(cwd, { 'roles/app/filter_plugins/words.py': plugin('after') });
    const { changes } = JSON.parse((await varforge('diff HEAD site.yml --trust --json', { cwd })).stdout);
    expect(changes).toMatchObject([
      { before: { args: { _raw_params: 'before' } }, after: { args: { _raw_params: 'after' } } },
    ]);
  });
});

describe('vars plugins', () => {
  const plugin = (body, more = '') =>
    `from ansible.inventory.host import Host\nfrom ansible.plugins.vars import BaseVarsPlugin\nclass VarsModule(BaseVarsPlugin):\n    ${more}\n    def get_vars(self, loader, path, entities):\n        ${body}\n`;
  const setting = (word) =>
    `return {f'{"host" if isinstance(each, Host) else each.name}_{n}': '${word}' for each in entities for n in '${word}'}`;

  it('take their turns as in Ansible', async () => {
    const cwd = temporaryDirectory({
      'ansible.cfg': '[defaults]\ninventory = hosts\nvars_plugins_enabled = host_group_vars, acme.tools.late, asked\n',
      hosts: '[web]\nweb1\n',
      'group_vars/web.yml': 'web_a: file\nweb_b: file\nhost_a: file',
      'vars_plugins/early.py': plugin(setting('ac')),
      'vars_plugins/asked.py': plugin(setting('d'), 'REQUIRES_ENABLED = True'),
      'vars_plugins/unasked.py': plugin(setting('e'), 'REQUIRES_ENABLED = True'),
      'collections/ansible_collections/acme/tools/plugins/vars/late.py': plugin(setting('bd')),
    });
    const { stdout } = await run('ansible-inventory', ['--playbook-dir', '.', '--host', 'web1'], { cwd });
    const expected = JSON.parse(stdout, (_, value) => value?.__ansible_unsafe ?? value);
    expect(expected).toMatchObject({ web_a: 'file', web_b: 'bd', web_d: 'd', host_a: 'ac' });
    expect((await trusting().vars({ project: cwd })).hosts.web1.vars).toEqual(expected);
  });

  it('may give templates and secrets', async () => {
    const load = (name) => `return loader.load_from_file(path + '/${name}', trusted_as_template=True)`;
    const project = temporaryDirectory({
      ...REPO,
      'vars_plugins/plain.py': plugin(load('plain.yml')),
      'vars_plugins/vaulted.py': plugin(load('vault.yml')),
      'plain.yml': 'url: "http://{{ inventory_hostname }}"',
      'vault.yml': vaultFile('password: hunter2'),
    });
    const { hosts } = await trusting().vars({ project, names: ['url', 'password'], vaultPasswords: [VAULT_PASSWORD] });
    expect(hosts.web1.vars).toEqual({ url: 'http://web1', password: '<secret>' });
  });

  it('leave provisional the hosts for which they fail', async () => {
    const body = "return {'found': 1 // (entities[0].name != 'web2')}";
    const project = temporaryDirectory({ ...REPO, 'vars_plugins/own.py': plugin(body) });
    const { hosts, warnings } = await trusting().vars({ project, names: ['port'] });
    expect(hosts).toMatchObject({ web1: { vars: { port: 81 } }, web2: { deferred: { port: [{ kind: 'plugin' }] } } });
    expect(warnings).toMatchObject([{ source: 'vars_plugins/own.py:1', message: expect.stringContaining('by zero') }]);
  });
});

describe('inventory sources', () => {
  const LISTING = {
    web: { hosts: ['z1', 'a1'], vars: { port: 1, tier: 'script', url: 'http://{{ inventory_hostname }}' } },
    prod: { children: ['web', 'empty'], vars: { ansible_group_priority: 5, zone: 'prod' } },
    rest: { children: ['web'], vars: { zone: 'rest' } },
    _meta: { hostvars: { z1: { port: 2, ratio: 1.5, raw: { __ansible_unsafe: '{{ 6 * 7 }}' } } } },
  };

  it('keep their order, their templates and their precedence', async () => {
    const cwd = temporaryDirectory({ 'group_vars/web.yml': 'port: 80\n', 'group_vars/all.yml': 'tier: all\n' });
    withScript(cwd, 'find.sh', `#!/bin/sh\necho run >> runs\necho '${JSON.stringify(LISTING)}'\n`);
    const { hosts } = JSON.parse((await varforge('vars web -i find.sh --trust --json', { cwd })).stdout);
    expect(Object.entries(hosts).map(([name, { vars }]) => [name, vars])).toEqual([
      ['z1', { port: 2, ratio: 1.5, raw: '{{ 6 * 7 }}', tier: 'all', url: 'http://z1', zone: 'prod' }],
      ['a1', { port: 80, tier: 'all', url: 'http://a1', zone: 'prod' }],
    ]);
    expect((await run('cat', ['runs'], { cwd })).stdout).toBe('run\n');
  });

  it('may be any plugin', async () => {
    const project = temporaryDirectory({
      'made.yml': 'plugin: generator\nhosts: {name: "{{ n }}-x"}\nlayers: {n: [a, b]}\n',
    });
    expect((await trusting().inventory({ project, inventory: ['made.yml'] })).hosts).toEqual(['a-x', 'b-x']);
  });

  it.each([
    ['echo no credentials >&2; exit 1', 'no credentials'],
    ['sleep 600', 'milliseconds in one inventory script'],
  ])('are named when they fail: %s', async (command, cause) => {
    const project = temporaryDirectory();
    withScript(project, 'find.sh', `#!/bin/sh\n${command}\n`);
    const service = trusting(cause.startsWith('milli') ? { VARFORGE_LIMIT_INVENTORY_MILLISECONDS: '3000' } : {});
    await expect(service.inventory({ project, inventory: ['find.sh'] })).rejects.toThrow(
      new RegExp(`^find.sh:1: .*${cause}`),
    );
  });

  it('are never run from the text of a request', async () => {
    const inventoryFiles = [{ name: 'find.sh', text: '#!/bin/sh\necho {}' }];
    await expect(trusting().inventory({ project: temporaryDirectory(), inventoryFiles })).rejects.toThrow('on disk');
  });
});
