import { expect, it } from 'vitest';
import { FLOW_RESULTS, flowProject } from '../../differential/flow-project.js';
import { addLine, blindDiff, effectOf, fullPlan, isNoticed, mutate } from '../../differential/mutations.js';
import { seeded } from '../../support/seeds.js';
import { VAULT_PASSWORD, vaultFile } from '../../support/vault.js';

/** Nearly everything in it hangs on a fact, a result or the vault. */
const SITE = {
  files: {
    hosts: '[web]\nw1 weight=1\nw2 weight=2\n[db]\nd1\n',
    'group_vars/all/main.yml': 'share: 2\nwith_backup: false\nwith_cron: false\nlogin: "app:{{ pw }}"\n',
    'group_vars/all/vault.yml': vaultFile('pw: hunter2\nwith_backup: true\nwith_cron: true\n'),
    'site.yml': `- hosts: all
  serial: 2
  vars_files:
    - "vars/{{ ansible_os_family }}.yml"
  roles:
    - role: app
      app_port: 80
  tasks:
    - include_role: {name: backup}
      when: with_backup
    - template: {src: cron.j2, dest: /etc/cron}
      when: with_cron
`,
    'vars/Debian.yml': 'shell: bash\n',
    'templates/cron.j2': 'every {{ share }} {{ shell }}\n',
    'roles/app/defaults/main.yml': 'heap: 10\nlimit: 3\nflavour: plain\npackages:\n  - curl\n  - git\n',
    'roles/app/vars/Debian.yml': 'unit: appd\n',
    'roles/app/tasks/main.yml': `- command: probe
  register: probe
  failed_when: probe.rc > limit
- include_vars: "{{ ansible_os_family }}.yml"
- set_fact:
    heap: 20
  when: probe.rc == 9
- include_tasks: "{{ ansible_os_family }}.yml"
- template:
    src: app.j2
    dest: /etc/{{ unit }}
  notify: restart
- copy: {src: "{{ probe.stdout }}.conf", dest: /etc/extra}
`,
    'roles/app/tasks/Debian.yml': '- apt:\n    name: "{{ item }}"\n  loop: "{{ packages }}"\n  when: probe.rc == 0\n',
    'roles/app/handlers/main.yml': '- name: restart\n  service: {name: "{{ unit }}", state: restarted}\n',
    'roles/app/templates/app.j2': `port={{ app_port }}
heap={{ ansible_memtotal_mb * share + heap }}
{% if ansible_os_family == 'Debian' %}
flavour={{ flavour }}
{% endif %}
{% for host in groups.web %}
peer={{ hostvars[host].ansible_fqdn }} {{ hostvars[host].weight }}
{% endfor %}
login={{ login | b64encode }}
`,
    'roles/backup/defaults/main.yml': 'keep: 7\n',
    'roles/backup/tasks/main.yml': '- command: backup {{ keep }}\n',
    'roles/app/files/extra.conf': 'extra\n',
  },
  request: {
    ...{
      playbook: 'site.yml',
      vaultPasswords: [VAULT_PASSWORD],
      results: [{ result: { rc: 0, stdout: 'extra', changed: true } }],
    },
    facts: Object.fromEntries(
      ['w1', 'w2', 'd1'].map((host) => [
        host,
        { module_setup: true, ansible_os_family: 'Debian', ansible_memtotal_mb: 512, ansible_fqdn: host },
      ]),
    ),
  },
};

/** @returns For each edit that changes the full plan, whether the diff noticed it. */
async function trial(subject, random, count: number): Promise<[string, boolean][]> {
  const effect = effectOf(await fullPlan(subject));
  const paths = Object.keys(subject.files).filter((path) => !path.endsWith('vault.yml'));
  const outcomes: [string, boolean][] = [];
  for (let round = 0; round < count; round++) {
    const { edits, label } = mutate(subject, paths, random);
    if (effectOf(await fullPlan(subject, edits)) !== effect)
      outcomes.push([label, isNoticed(await blindDiff(subject, edits))]);
  }
  return outcomes;
}

it.each(seeded(2))(
  'a diff without inputs notices each edit that changes the full plan (seed $seed)',
  async ({ random }) => {
    const { files, selection } = flowProject(random);
    const generated = { files, request: { playbook: 'site.yml', results: FLOW_RESULTS, ...selection } };
    const outcomes = [...(await trial(SITE, random, 25)), ...(await trial(generated, random, 4))];
    expect(outcomes.length).toBeGreaterThan(15);
    expect(outcomes.filter(([, isSeen]) => !isSeen)).toEqual([]);
  },
);

it.each(seeded(3))(
  'diff shows a line that is added to a template, and check finds a slip in it (seed $seed)',
  async ({ random }) => {
    const files = { ...SITE.files, 'group_vars/all/vault.yml': 'pw: plain\n' };
    expect(await addLine({ ...SITE, files }, 'roles/app/templates/app.j2', random)).toMatchObject({
      isShown: true,
      isFound: true,
    });
  },
);
