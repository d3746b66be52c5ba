import { describe, expect, it } from 'vitest';
import { ask } from '../../support/ask.js';
import { playOf } from '../../support/plays.js';

async function check(files, fields = {}) {
  const { findings, warnings, error } = await ask(
    { hosts: 'a\n', ...files },
    { op: 'check', playbook: 'site.yml', ...fields },
  );
  expect(error).toBeUndefined();
  const brief = (severity) => (each) => `${severity} ${each.source} ${each.subject} ${each.hint ?? ''}`.trim();
  return [...findings.map(brief('error')), ...warnings.map(brief('warning'))];
}

describe('a module of ansible.builtin', () => {
  it.each([
    ['ansible.builtin.servce: {name: a}', "error site.yml:4 ansible.builtin.servce Did you mean 'service'?"],
    ['tempalte: {src: a, dest: b}', "error site.yml:4 tempalte Did you mean 'template'?"],
    ['file:\n        path: /a\n        ownr: root', "error site.yml:6 ownr Did you mean 'owner'?"],
    ['file: path=/a state=presnt', expect.stringMatching(/^error site.yml:4 presnt Use one of absent,/)],
    ["apt: {name: a, state: \"{{ 'lat' ~ 'ets' }}\"}", "error site.yml:4 latets Did you mean 'latest'?"],
    ['user: {name: a, shel: "{{ none_given | default(omit) }}"}', "warning site.yml:4 shel Did you mean 'shell'?"],
    ['user: {shell: /bin/sh}', 'error site.yml:4 user'],
    ['user: {nmae: a}', "error site.yml:4 nmae Did you mean 'name'?"],
    ['{command: a, args: {warn: false}}', 'error site.yml:4 warn'],
    ["{file: \"{{ {'path': '/a', 'ownr': 1} }}\"}", "error site.yml:4 ownr Did you mean 'owner'?"],
    ['yum: {name: a, stat: latest}', "error site.yml:4 stat Did you mean 'state'?"],
    ['package: {name: a, stae: latest}', "warning site.yml:4 stae Did you mean 'state'?"],
    ['{user: {nmae: a}, when: false}', "warning site.yml:4 nmae Did you mean 'name'?"],
    [
      'ping:\n  handlers: [{name: h, service: {name: a, state: reload}}]',
      "warning site.yml:5 reload Did you mean 'reloaded'?",
    ],
  ])('is at fault in %s', async (task, expected) => {
    expect(await check({ 'site.yml': playOf(task) })).toEqual([expected]);
  });

  it.each([
    'file: {dest: /a, state: touch}',
    'apt: {upgrade: true}',
    'apt: upgrade=yes update-cache=yes',
    'service: {daemon_reload: true}',
    'package: {name: a, anything_of_pacman: 1}',
    'shell: {cmd: a, executable: /bin/bash, strip_empty_ends: false}',
    'template: {src: hosts, dest: /a, directory_mode: "0755", newline_sequence: "\\r\\n"}',
    'git: {repo: a, clone: false}',
    'deb822_repository: {name: a, types: [deb, deb-src]}',
    '{user: {shell: a}, module_defaults: {user: {name: a}}}',
    'set_fact: {anything: 1}',
    'ansible.builtin.sysctl: {whatever: 1}',
    'community.general.nonesuch: {a: 1}',
    'from_the_controllers_library: {a: 1}',
    '{cope: {a: 1}, collections: [not.installed]}',
  ])('is not at fault in %s', async (task) => {
    expect(await check({ 'site.yml': playOf(task) })).toEqual([]);
  });
});

describe("the project's own module", () => {
  const python = (more = '', code = '') =>
    `DOCUMENTATION = r'''\noptions:\n  name: {required: true, aliases: [id]}\n  state: {choices: [up, down]}\n${more}'''\nRETURN = """\nserial: {type: int}\n"""\n${code}`;
  const COLLECTION = 'collections/ansible_collections/my/tools';
  const files = {
    'library/gadget.py': python(),
    'library/bare.py': 'print(1)\n',
    'library/file.py': python(),
    'roles/r/library/stale.py': python('', "argument_spec = dict(name=dict(type='str'), extra=dict())"),
    [`${COLLECTION}/plugins/modules/widget.py`]: python('extends_documentation_fragment: my.tools.login\n'),
    [`${COLLECTION}/plugins/modules/loose.py`]: python('extends_documentation_fragment: not.here.login\n'),
    [`${COLLECTION}/plugins/doc_fragments/login.py`]: "class F:\n    DOCUMENTATION = '''\noptions: {token: {}}\n'''\n",
    [`${COLLECTION}/meta/runtime.yml`]: 'plugin_routing: {modules: {old: {redirect: my.tools.widget}}}\n',
  };

  it.each([
    ['gadget: {id: a, state: up}', []],
    ['gadget: {name: a, state: dwn}', ['dwn']],
    ['gadget: {state: up}', ['gadget']],
    ['gadgte: {name: a}', ['gadgte']],
    ['{gadget: {name: a}, register: r, failed_when: r.seriall > 1}', ['seriall']],
    ['bare: {anything: 1}', []],
    ['file: {name: a, state: up}', []],
    ['ansible.builtin.file: {name: a, state: up}', ['up']],
    ['stale: {extra: 1}', []],
    ['my.tools.widget: {name: a, token: t}', []],
    ['my.tools.old: {name: a, tokn: t}', ['tokn']],
    ['{widget: {name: a, colour: red}, collections: [my.tools]}', ['colour']],
    ['my.tools.loose: {name: a, colour: red}', []],
    ['my.tools.wigdet: {name: a}', ['my.tools.wigdet']],
  ])('is read from its documentation for %s', async (task, subjects) => {
    const found = await check({ ...files, 'site.yml': playOf(task) });
    expect(found.map((each) => each.split(' ')[2])).toEqual(subjects);
  });
});

describe('spelling', () => {
  const inTemplate = (text) =>
    check({
      'site.yml':
        '- hosts: all\n  tasks:\n    - {stat: path=/a, register: r}\n    - {absent.mod.ule: {}, register: u}\n    - template: src=t.j2 dest=/t',
      't.j2': `{{ ansible_fqdn }}\n${text}`,
      'group_vars/all.yml': 'http_port: 1\nservers: []\n',
    });

  it.each([
    [
      '{{ ansible_distribution_relase }}',
      "error t.j2:2 ansible_distribution_relase Did you mean 'ansible_distribution_release'?",
    ],
    ["{% if ansible_facts['os_famly'] == 'a' %}{% endif %}", "error t.j2:2 os_famly Did you mean 'os_family'?"],
    ['{{ hostvars[inventory_hostname].ansible_default_ipv4.adress }}', "error t.j2:2 adress Did you mean 'address'?"],
    ['{{ ansible_hostnme | default(1) }}', "warning t.j2:2 ansible_hostnme Did you mean 'ansible_hostname'?"],
    ['{{ r.stat.exist }}', "error t.j2:2 exist Did you mean 'exists'?"],
    ['{% if false %}{{ http_prot }}{% endif %}', "warning t.j2:2 http_prot Did you mean 'http_port'?"],
  ])('finds the slip in %s', async (text, expected) => {
    expect(await inTemplate(text)).toEqual([expected]);
  });

  it.each([
    '{{ ansible_ens3.ipv4.address }} {{ ansible_lo.mtu }} {{ ansible_local.app.versoin }} {{ ansible_ec2_region }}',
    '{{ r.stat.exists }} {{ r.get("x") }} {{ r.items() }} {{ u.stdot }}',
    '{% for server in servers %}{{ server }} {{ "http_prot" }} {{ serverz | default(1) }}{% endfor %}',
    '{# {{ ansible_hostnme }} #} ansible_hostnme',
  ])('finds none in %s', async (text) => {
    expect(await inTemplate(text)).toEqual([]);
  });

  it('finds a name that nothing defines, although a fact picks the file that variables are set from', async () => {
    const found = await check({
      'vars/Debian.yml': 'from_the_file: 1\n',
      'site.yml': `- hosts: all
  tasks:
    - include_vars: {file: "{{ ansible_os_family }}.yml", name: os}
    - {set_fact: {"{{ item.key }}": "{{ item.value }}"}, with_dict: "{{ os }}"}
    - command: a {{ from_the_file }} {{ invented }} {{ optional | default(1) }}`,
    });
    expect(found).toEqual(['error site.yml:5 invented']);
  });

  it('reports a misspelt fact once where the facts are known', async () => {
    const facts = { a: { module_setup: true, ansible_hostname: 'a' } };
    expect(await check({ 'site.yml': playOf('command: a {{ ansible_hostnme }}') }, { facts })).toHaveLength(1);
  });

  it.each([
    [{ 'host_vars/a.yml': 'http_prot: 81\n' }, ["warning host_vars/a.yml:1 http_prot Did you mean 'http_port'?"]],
    [{ hosts: 'a ansible_usr=root\n' }, ["warning hosts:1 ansible_usr Did you mean 'ansible_user'?"]],
    [{ 'host_vars/a.yml': 'tls_mod: 1\n' }, ["warning host_vars/a.yml:1 tls_mod Did you mean 'tls_mode'?"]],
    [{ 'host_vars/a.yml': 'https_port: 1\n', 'roles/other/templates/a.conf': '{{ https_port }}' }, []],
    [{ 'host_vars/a.yml': 'http_port: 1\nhttps_port: 1\n' }, []],
    [{ 'host_vars/a.yml': 'http_port2: 1\nunrelated: 1\n' }, []],
  ])('looks for a misspelt override in %j', async (files, expected) => {
    const site = playOf('command: a {{ http_port }} {{ tls_mode | default(1) }}');
    expect(await check({ 'group_vars/all.yml': 'http_port: 80\n', 'site.yml': site, ...files })).toEqual(expected);
  });
});

it.each([
  ['requirements.txt', 'boto3\nansible-core==2.16.3', 16],
  ['requirements.txt', 'ansible==9.1.0  # LTS', 16],
  ['requirements.txt', 'ansible==2.9.27', 9],
  ['requirements-dev.txt', 'ansible-core >= 2.15, < 2.19', 18],
  ['requirements.txt', 'ansible~=10.0', 17],
  ['requirements.txt', 'ansible-core~=2.17.0', 17],
  ['pyproject.toml', 'dependencies = ["ansible-core>=2.17,<2.18.4"]', 18],
  ['pyproject.toml', 'ansible = "^11.1"', 18],
  ['requirements.txt', 'ansible-core~=2.17', undefined],
  ['requirements.txt', 'ansible>=9\nansible-lint==6.0\n# ansible==2.9\npytest-ansible==4.0', undefined],
  ['requirements.txt', 'ansible==13.0.0', undefined],
])('notes the pin in %s of %j', async (name, text, minor) => {
  const { warnings } = await ask({ hosts: 'a\n', [name]: text }, { op: 'check' });
  expect(warnings.map(({ message }) => Number(/pins ansible-core 2\.(\d+)/.exec(message)[1]))).toEqual(
    minor ? [minor] : [],
  );
});
