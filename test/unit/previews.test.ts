import { describe, expect, it } from 'vitest';
import { ask } from '../support/ask.js';
import { playOf } from '../support/plays.js';
import { VAULT_PASSWORD, vaultFile } from '../support/vault.js';

const VARIABLES =
  "port: 80\nurl: 'http://{{ ansible_fqdn }}:{{ port }}'\nusers: [{name: a}, {name: b}]\ndsn: 'db://u:{{ token }}@h'\nsettings: {b: 1, C: '{{ token }}', a: '{{ url }}'}\n";
const PROBE = '{command: probe, register: r}';

async function rendered(template) {
  const { payloads } = await ask(
    {
      hosts: 'web1\n',
      'site.yml': '- hosts: all\n  tasks:\n    - template: {src: t.j2, dest: /t}\n',
      'group_vars/all/main.yml': VARIABLES,
      'group_vars/all/vault.yml': vaultFile('token: MARKER\nflag: true\n'),
      'ansible.cfg': '[defaults]\njinja2_extensions = jinja2.ext.do,jinja2.ext.loopcontrols\n',
      'templates/t.j2': template,
      'templates/part.j2': '{{ port }} {{ ansible_fqdn }}',
    },
    { op: 'plan', playbook: 'site.yml', vaultPasswords: [VAULT_PASSWORD] },
  );
  return payloads.at(-1);
}

async function plannedWith(files, ...tasks) {
  const all = { hosts: 'web1\n', 'group_vars/all.yml': VARIABLES, 'site.yml': playOf(...tasks), ...files };
  return (await ask(all, { op: 'plan', playbook: 'site.yml' })).payloads;
}

const planned = (...tasks) => plannedWith({}, ...tasks);

describe('a rendered file', () => {
  const IF = "{% if ansible_os_family == 'Debian' %}";

  it.each([
    ['port={{ port }}\nip={{ ansible_default_ipv4.address }}\n', 'port=80\nip={{ ansible_default_ipv4.address }}\n'],
    ['url={{ url }} {{ url | upper }}', 'url=http://{{ ansible_fqdn }}:80 {{ url | upper }}'],
    [`${IF}{{ port }}{% else %}{{ port + 1 }}{% endif %}`, `${IF}80{% else %}81{% endif %}`],
    [
      '{% if port > 90 %}a{% elif ansible_fqdn %}b{% elif port %}c{% else %}d{% endif %}',
      '{% if ansible_fqdn %}b{% elif port %}c{% endif %}',
    ],
    [
      `{% set n = 1 %}{% set m = 1 %}${IF}{% set n = 2 %}{{ n }}{% else %}{{ n }}{% endif %}{{ n }}{{ m }}`,
      `${IF}2{% else %}1{% endif %}{{ n }}1`,
    ],
    [
      '{% for ip in ansible_all_ipv4_addresses %}{{ ip }}:{{ port }}{{ loop.index }}{% endfor %}',
      '{% for ip in ansible_all_ipv4_addresses %}{{ ip }}:80{{ loop.index }}{% endfor %}',
    ],
    ['{% for u in users %}{{ u.name }}@{{ ansible_fqdn }} {% endfor %}', 'a@{{ ansible_fqdn }} b@{{ ansible_fqdn }} '],
    [
      '{% for k, v in settings.items() %}{{ k }}={{ v }} {% endfor %}',
      'b=1 C=<secret> a=http://{{ ansible_fqdn }}:80 ',
    ],
    [
      '{% for k, v in settings | dictsort %}{{ k }}={{ v }} {% endfor %}',
      'a=http://{{ ansible_fqdn }}:80 b=1 C=<secret> ',
    ],
    ['{% macro m(a, b) %}[{{ a }} {{ b }}]{% endmacro %}{{ m(port, ansible_fqdn) }}', '[80 {{ b }}]'],
    [
      '{% set l = [] %}{% set k = [1] %}{% do l.append(ansible_fqdn) %}{{ l | length }} {{ k | length }}',
      '{{ l | length }} 1',
    ],
    [
      `{% for u in users %}${IF}{% do u.update(x=1) %}{% endif %}{% endfor %}{{ users | to_json }}{{ port }}`,
      `${IF}{% endif %}${IF}{% endif %}{{ users | to_json }}80`,
    ],
    [
      '{% set ns = namespace(n=0) %}{% for x in ansible_mounts %}{{ ns.n }}{% set ns.n = 1 %}{% endfor %}{{ ns.n }}',
      '{% for x in ansible_mounts %}{{ ns.n }}{% endfor %}{{ ns.n }}',
    ],
    [
      `{% for u in users %}${IF}{% break %}{% endif %}{{ u.name }}{% endfor %}.`,
      `{% for u in users %}${IF}{% endif %}{{ u.name }}{% endfor %}.`,
    ],
    [
      '{% macro m(n) %}{% if n %}{{ m(n.child) }}{% endif %}{% endmacro %}{{ m(ansible_lvm) }}{{ port }}',
      '{% if n %}{% if n %}{% endif %}{% endif %}80',
    ],
    ['{% if ansible_fqdn and false %}a{% endif %}{{ ansible_fqdn or true }}', '{{ ansible_fqdn or true }}'],
    ["{% include 'part.j2' %}|{{ lookup('template', 'part.j2') }}", '80 {{ ansible_fqdn }}|80 {{ ansible_fqdn }}'],
    [
      '{% filter upper %}{{ port }}{{ ansible_fqdn }}{% endfilter %}',
      '{% filter upper %}80{{ ansible_fqdn }}{% endfilter %}',
    ],
    ['{{ ansible_mounts | random }} {{ 9 | random }}', '{{ ansible_mounts | random }} {{ 9 | random }}'],
  ])('keeps what is known in %j', async (template, preview) => {
    const payload = await rendered(template);
    expect([payload.status, payload.content, payload.preview.content]).toEqual(['deferred', undefined, preview]);
  });

  it.each([
    ['a={{ port }}\nb={{ token }}\n', 'a=80\nb=<secret>\n'],
    ['{{ dsn }} {{ dsn | b64encode }}', 'db://u:<secret>@h <secret>'],
    ['{% set t = token %}{{ t }} {{ port }}', '<secret> 80'],
    ['{% if flag %}on{% else %}off{% endif %} {{ port }}', '<secret> 80'],
    ['{% set n = 0 %}{% if flag %}{% set n = 1 %}{% endif %} {{ n }}', '<secret> <secret>'],
    ['{% for c in token %}{{ c }}{% endfor %}.', '<secret>.'],
    ['{% set l = [] %}{{ l }}{% do l.append(token) %}{{ l }}', '[]<secret>'],
    ['{% set ns = namespace() %}{% set ns.t = token %}{{ ns.t }} {{ ns }}.', '<secret> <secret>.'],
    ['{% macro m(a) %}({{ a }}){% endmacro %}{{ m(token) }}', '(<secret>)'],
  ])('hides only the secret in %j', async (template, preview) => {
    const payload = await rendered(template);
    expect(payload).toMatchObject({
      status: 'ready',
      masked: true,
      content: '<secret>',
      preview: { content: preview },
    });
    expect(JSON.stringify(payload)).not.toContain('MARKER');
  });

  it('names every fact that it reads', async () => {
    const { needs } = await rendered('{{ ansible_distribution ~ ansible_facts.fqdn }} {{ url | upper }}');
    expect(needs).toMatchObject([{ kind: 'facts', names: ['ansible_distribution', 'ansible_fqdn'] }]);
  });
});

describe('a task', () => {
  it('has only certain arguments in args, and all in its preview', async () => {
    const [, payload] = await planned(PROBE, "file: {path: '/srv/{{ r.stdout }}/{{ port }}', state: absent}");
    expect(payload.args).toEqual({ state: 'absent' });
    expect(payload.preview.args).toEqual({ path: '/srv/{{ r.stdout }}/80', state: 'absent' });
  });

  it('is decided where a known condition outweighs an unknown one', async () => {
    const payloads = await planned(
      PROBE,
      '{command: a, when: r.changed and 1 > 2}',
      '{command: a, when: r.changed or true}',
    );
    expect(payloads.map(({ status }) => status)).toEqual(['ready', 'skipped', 'ready']);
  });

  it('is one payload under an unknown loop, and one for each item of a list that is partly known', async () => {
    const payloads = await planned(
      PROBE,
      "{command: 'a {{ item }} {{ port }}', loop: '{{ r.stdout_lines }}'}",
      "{command: 'b {{ item.n }} {{ item.v }}', loop: [{n: 1, v: '{{ r.stdout }}'}, {n: 2, v: x}]}",
    );
    expect(payloads.slice(1).map(({ status, args, preview }) => [status, (preview?.args ?? args)._raw_params])).toEqual(
      [
        ['deferred', 'a {{ item }} 80'],
        ['deferred', 'b 1 {{ r.stdout }}'],
        ['ready', 'b 2 x'],
      ],
    );
  });

  it('passes on what is known of a set_fact', async () => {
    const payloads = await planned(
      PROBE,
      "set_fact: {a: 1, b: 'x{{ r.stdout }}{{ port }}'}",
      'command: c {{ a }}',
      'command: c {{ b }}',
    );
    expect(payloads[2]).toMatchObject({ status: 'ready', args: { _raw_params: 'c 1' } });
    expect(payloads[3].preview.args._raw_params).toBe('c x{{ r.stdout }}80');
  });

  it('does not fail where two of its fields meet the same unknown', async () => {
    const payloads = await plannedWith(
      { 'templates/t.j2': 'x\n' },
      PROBE,
      "{name: '{{ r.stdout }}', template: {src: t.j2, dest: '/{{ r.stdout }}'}}",
    );
    expect(payloads[1]).toMatchObject({ status: 'deferred', content: 'x\n' });
  });

  it('fails without a hint where the search for one meets an unknown', async () => {
    const payloads = await plannedWith({ hosts: 'web1\nweb2\n' }, 'setup:', "debug: {msg: '{{ hostvars.web2.nope }}'}");
    expect(payloads.at(-1).error.code).toBe('undefined');
  });
});

describe('a task that a fact decides', () => {
  const READ = "debug: {msg: '{{ x | default(0) }}'}";

  it.each([
    ["{block: [{assert: {that: ansible_fqdn == 'a'}}], rescue: [set_fact: {x: 1}]}"],
    ["{block: [{fail: , when: ansible_fqdn == 'a'}, set_fact: {x: 1}], rescue: [ping: ]}"],
    ["{block: [include_vars: 'os/{{ ansible_os_family }}.yml'], rescue: [set_fact: {x: 1}]}"],
    ["{set_fact: {x: 1}, delegate_to: '{{ ansible_fqdn }}', delegate_facts: true}"],
    [`include_vars: "{{ 'os/' ~ ansible_os_family }}.yml"`],
  ])('leaves unknown what it may set: %s', async (task) => {
    const last = (await planned('setup:', task, READ)).at(-1);
    expect([last.status, last.args, last.needs[0].kind]).toEqual(['deferred', {}, 'facts']);
  });
});

describe('an include that may not run', () => {
  it('sees its own set_fact, which is unknown after it', async () => {
    const files = { 'in.yml': '- set_fact: {v: 2}\n- command: in {{ v }}\n' };
    const payloads = await plannedWith(
      files,
      PROBE,
      '{include_tasks: in.yml, when: r.changed}',
      'command: out {{ v | default(1) }}',
    );
    expect(payloads.slice(-2).map(({ preview }) => preview.args._raw_params)).toEqual([
      'in 2',
      'out {{ v | default(1) }}',
    ]);
  });

  it('is followed into each file that its name fits, and the play goes on', async () => {
    const files = {
      'tasks/on-a.yml': '- command: a\n',
      'tasks/on-b.yml': '- command: b\n',
      'tasks/other.yml': '- command: c\n',
    };
    const payloads = await plannedWith(
      files,
      PROBE,
      "include_tasks: 'tasks/on-{{ r.stdout }}.yml'",
      'command: after {{ x | default(1) }}',
    );
    expect(payloads.slice(2).map(({ status, preview }) => `${status} ${preview.args._raw_params}`)).toEqual([
      'deferred a',
      'deferred b',
      'deferred after 1',
    ]);
  });
});

it('lists every need of a template with its arguments', async () => {
  const templates = ["{{ lookup('pipe', 'a') }} {{ lookup('url', 'https://example.com', timeout=3) }}"];
  const [{ deferred, preview }] = (await ask({ hosts: 'web1\n' }, { op: 'render', templates })).hosts.web1;
  expect(deferred.map(({ args, options }) => [args, options])).toEqual([
    [['a'], {}],
    [['https://example.com'], { timeout: 3 }],
  ]);
  expect(preview).toBe(templates[0]);
});
