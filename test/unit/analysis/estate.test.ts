import { describe, expect, it } from 'vitest';
import * as z from 'zod/mini';
import { settingsSchema } from '../../../lib/project/estate/settings-schema.js';
import { execute } from '../../../lib/service/execute.js';
import { ask, memoryBackend } from '../../support/ask.js';
import { playOf } from '../../support/plays.js';

const CONFIGURED = { 'ansible.cfg': '[defaults]\ninventory = hosts\n', hosts: 'a\nb\n' };
const check = (files, fields = { all: true }) => ask(files, { op: 'check', inventory: undefined, ...fields });
const sources = (findings) => findings.map(({ source }) => source);
const slip = (name) => playOf(`command: a {{ ${name} }}`);

describe('all', () => {
  it('finds the playbooks, and checks an imported one through its importer', async () => {
    const { findings, summary } = await check({
      ...CONFIGURED,
      'site.yml': '- {import_playbook: parts/web.yml, vars: {given: 1}}\n',
      'parts/web.yml': slip('given'),
      'playbooks/db.yaml': slip('nope'),
      'playbooks/broken.yml': '- hosts: all\n  tasks: [\n',
      'roles/r/tests/test.yml': slip('of_a_role'),
      'molecule/default/converge.yml': slip('of_a_rig'),
      'vars/upstreams.yml': '- hosts: [x, y]\n  port: 80\n',
      'requirements.yml': 'roles: []\n',
    });
    expect(summary.targets.map(({ playbook }) => playbook)).toEqual([
      'playbooks/broken.yml',
      'playbooks/db.yaml',
      'site.yml',
    ]);
    expect(findings).toMatchObject([
      { code: 'syntax' },
      { source: 'playbooks/db.yaml:4', playbook: 'playbooks/db.yaml' },
    ]);
  });

  it('reports once a fault that several playbooks meet, and lets none see what another set', async () => {
    const { findings } = await check({
      ...CONFIGURED,
      'a.yml': '- {hosts: a, roles: [r], tasks: [set_fact: {made: 1}]}\n',
      'b.yml': '- {hosts: all, roles: [r], tasks: [debug: {msg: "{{ made }}"}]}\n',
      'roles/r/tasks/main.yml': '- command: a {{ nope }}\n',
    });
    expect(findings).toMatchObject([{ subject: 'made' }, { subject: 'nope', hosts: ['a', 'b'] }]);
  });

  it.each([
    [['inventories/prod/hosts', 'inventories/test/hosts.ini']],
    [['inventory/production', 'inventory/staging']],
    [['production', 'staging']],
    [['inventory']],
  ])('takes the stages %j where ansible.cfg names no inventory', async (stages) => {
    const inventories = Object.fromEntries(stages.map((path, index) => [path, `h${index}\n`]));
    const { findings } = await check({ ...inventories, 'site.yml': slip('nope') });
    expect(findings[0].hosts).toEqual(stages.map((_, index) => `h${index}`));
  });

  it.each([
    ['a variable in hosts', '- hosts: "{{ where }}"\n  tasks: [ping:]\n', 0],
    ['a variable that the README gives with -e', slip('release'), 0],
    ['a variable that stands for itself', playOf('{command: "a {{ release }}", vars: {release: "{{ release }}"}}'), 0],
    ['a limit', playOf('{fail: {msg: use -l}, when: ansible_limit is not defined}'), 0],
    [
      'a variable that it asks for',
      playOf('assert: {that: ticket is defined}', 'command: a {{ ticket }}  # ticket: 12'),
      0,
    ],
    ['nothing, and is wrong', playOf('assert: {that: port > 100}', 'command: a {{ nope }}'), 2],
  ])('sorts the faults of a playbook that needs %s', async (_, playbook, count) => {
    const readme = 'ansible-playbook site.yml -e "stage=a release=1.2"';
    const files = { ...CONFIGURED, 'group_vars/all.yml': 'port: 80\n', 'README.md': readme, 'site.yml': playbook };
    const [found, named] = [await check(files), await check(files, { playbook: 'site.yml' })];
    expect(found.findings).toHaveLength(count);
    expect(sources([...found.findings, ...found.warnings])).toEqual(sources(named.findings));
  });

  it('is an error, not a pass, where there is no playbook', async () => {
    expect((await check(CONFIGURED)).error.message).toBe('the project has no playbook');
  });
});

describe('varforge.yml', () => {
  const staged = {
    prod: '[web]\np1\n[db]\np2\n',
    test: '[canary]\nt1\n',
    'group_vars/web.yml': 'a: 1\n',
    'group_vars/canary.yml': 'a: 1\n',
    'extra.yml': 'from_file: 1\nstage: file\n',
    'site.yml': playOf('fail: msg={{ stage }}{{ from_file }}'),
    'other.yml': slip('nope'),
    'varforge.yml': `targets:
      - {playbooks: site.yml, inventory: prod, limit: web, extra_vars: {stage: p}, extra_vars_files: extra.yml}
      - {playbooks: 's*.yml', inventory: [test], extra_vars: {stage: t, from_file: 2}}`,
  };

  it.each([
    [{ all: true }, ['p1 p1', 't2 t1']],
    [{ playbook: 'site.yml' }, ['p1 p1', 't2 t1']],
    [{ all: true, inventory: ['test'] }, ['t2 t1']],
    [{ playbooks: ['site.yml'], extraVars: { stage: 'x' } }, ['x1 p1', 'x2 t1']],
  ])('gives %j its targets', async (fields, expected) => {
    const { findings } = await check(staged, fields);
    expect(findings.map(({ message, hosts }) => `${message} ${hosts}`)).toEqual(expected);
  });

  it("does not call one stage's group_vars unused because another lacks the group", async () => {
    const { warnings } = await check({ ...staged, 'group_vars/gone.yml': 'a: 1\n' });
    expect(sources(warnings)).toEqual(['group_vars/gone.yml:1']);
  });

  it('excludes playbooks and sets severities', async () => {
    const { findings, warnings, summary } = await check({
      ...CONFIGURED,
      'old/a.yml': slip('nope'),
      'site.yml': playOf('command: a {{ nope }}', 'fail:'),
      'varforge.yml': 'exclude: old/\nseverity: {undefined: warning, failed: off}\n',
    });
    expect([findings, sources(warnings), summary.ignored]).toEqual([[], ['site.yml:4'], 1]);
  });

  it('assumes facts by host pattern, and leaves the others unknown', async () => {
    const { findings } = await check({
      ...CONFIGURED,
      'site.yml': `- hosts: all
  tasks:
    - fail: msg={{ ansible_distribution }}-{{ ansible_facts.architecture }}
    - command: a {{ ansible_fqdn }}`,
      'varforge.yml': `assume:
        - {hosts: all, platform: debian-12, facts: {architecture: arm}}
        - {hosts: b, platform: rhel-9}`,
    });
    expect(findings.map(({ message, hosts }) => `${message} ${hosts}`)).toEqual(['Debian-arm a', 'RedHat-arm b']);
  });

  it.each([
    ['targets:\n  - playbooks: site.yml\n    inventroy: hosts\n', 3, "'inventroy' has no meaning here"],
    ['\nseverity:\n  undefined: low\n', 3, "'undefined' must be one of error, warning, off"],
    ['severity:\n  undefind: off\n', 2, "'undefind' has no meaning here"],
    ['assume:\n  - hosts: all\n  - platform: rhel-9\n', 3, "'hosts' must be given"],
    ['assume:\n  - hosts: all\n    platform: debian\n', 3, "'platform' must be one of debian-12,"],
    ['\ntargets: site.yml\n', 2, "'targets' must be a list"],
    ['targets:\n  - site.yml\n', 1, "each of 'targets' must be a dictionary"],
    ['targets:\n  - playbooks: sight.yml\n', 2, "no playbook matches 'sight.yml'"],
    ['targets:\n  - limit: a\n    inventory: gone\n', 3, "the project has no 'gone'"],
    ['exclude: a\nexclude: b\n', 2, "'exclude' is given twice"],
    ['version: 2\n', 1, "'version' must be one of 1"],
    ['- a\n', 1, 'the file must be a dictionary'],
  ])('names the line of the mistake in %j', async (text, line, message) => {
    const { error } = await check({ ...CONFIGURED, 'site.yml': playOf('ping:'), 'varforge.yml': text });
    expect(error).toMatchObject({ source: `varforge.yml:${line}`, message: expect.stringContaining(message) });
  });

  it('has the JSON Schema that `npm run schema` writes', async () => {
    const schema = { ...z.toJSONSchema(settingsSchema(), { target: 'draft-7' }), title: 'varforge.yml' };
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../../varforge.schema.json');
  });
});

describe('an ignore comment', () => {
  const IGNORE = '# varforge: ignore[undefined]';

  it.each([
    ['on the line', [`command: a {{ nope }}  ${IGNORE}`], 0],
    ['on the name of the task', [`name: n ${IGNORE}\n      command: a {{ nope }}`], 0],
    ['above the task', [`ping:\n    ${IGNORE}\n    - name: n\n      command: a {{ nope }}`], 0],
    ['on a task whose template is at fault', [`template: src=t.j2 dest=/t ${IGNORE}`], 0],
    ['in the template', ['template: src=ignored.j2 dest=/t'], 0],
    ['on the key of a block scalar', ['command: "{{ script }}"'], 0],
    ['among other codes', ['command: a {{ nope }}  # varforge: ignore[type, undefined]'], 0],
    ['with another code', ['command: a {{ nope }}  # varforge: ignore[type]'], 1],
    ['on the tasks around it', [`ping: ${IGNORE}`, 'command: a {{ nope }}', `ping: ${IGNORE}`], 1],
    [
      'on one of two tasks with one template',
      [`template: src=t.j2 dest=/t ${IGNORE}`, 'template: src=t.j2 dest=/u'],
      1,
    ],
  ])('%s', async (_, tasks, left) => {
    const { findings } = await check({
      ...CONFIGURED,
      'site.yml': playOf(...tasks),
      't.j2': '{{ nope }}',
      'ignored.j2': '{{ nope }} {# varforge: ignore[undefined] #}',
      'group_vars/all.yml': `script: | ${IGNORE}\n  one\n  {{ nope }}\n`,
    });
    expect(findings).toHaveLength(left);
  });
});

describe('since', () => {
  const OLD = 'command: a {{ old }}';
  const base = { ...CONFIGURED, 'host_vars/a.yml': 'old: 1\n', 'site.yml': playOf(OLD) };

  it.each([
    ['has moved down', { 'site.yml': playOf('command: b {{ fresh }}', OLD) }, ['site.yml:4']],
    ['is on an edited line', { 'site.yml': playOf('command: b {{ old }}') }, []],
    ['has gone to another file', { 'site.yml': playOf('import_tasks: t.yml'), 't.yml': `- ${OLD}\n` }, []],
    ['is copied', { 'site.yml': playOf('command: copy {{ old }}', OLD) }, ['site.yml:4']],
    ['is copied to a new playbook', { 'new.yml': playOf(OLD) }, ['new.yml:4']],
    ['is met only in a new group', { hosts: '[new]\nc\n', 'varforge.yml': 'targets: [{limit: new}]' }, ['site.yml:4']],
    ['is met only in a new inventory', { new: 'c\n', 'varforge.yml': 'targets: [{inventory: new}]' }, ['site.yml:4']],
    ['reaches a new host', { hosts: 'a\nb\nc\n' }, []],
    ['reaches a host that it spared', { 'host_vars/a.yml': '{}' }, ['site.yml:4']],
  ])('where an old fault %s', async (_, edits, expected) => {
    const request = { op: 'check', all: true, since: 'base' };
    const answer = await execute({ project: 'main', ...request }, memoryBackend({ main: { ...base, ...edits }, base }));
    expect(sources(JSON.parse(answer.text()).findings)).toEqual(expected);
  });
});
