import { describe, expect, it } from 'vitest';
import { localBackend } from '../../lib/adapters/local-backend.js';
import { execute } from '../../lib/service/execute.js';
import { ask } from '../support/ask.js';
import { commitAll, runGit, temporaryDirectory, writeFiles } from '../support/directories.js';
import { playOf } from '../support/plays.js';
import { VAULT_PASSWORD, vaultFile, vaultValue } from '../support/vault.js';

const MASK = '<secret>';

async function answered(names: string[], term = '/app/db') {
  const templates = names.map((name) => `{{ lookup('${name}', '${term}') }}`);
  const render = async (answers) => (await ask({ hosts: 'a' }, { op: 'render', templates, answers })).hosts.a;
  const answers = Object.fromEntries((await render({})).map(({ deferred }) => [deferred[0].key, 'answer']));
  return new Set((await render(answers)).map(({ value }) => value));
}

describe('the answer to a lookup', () => {
  it('is secret under every name of a secret store', async () => {
    const names = `aws_ssm amazon.aws.aws_ssm amazon.aws.ssm_parameter aws_secret amazon.aws.secretsmanager_secret
      hashi_vault community.hashi_vault.vault_kv2_get community.hashi_vault.vault_read community.sops.sops passwordstore
      community.general.passwordstore community.general.bitwarden community.general.bitwarden_secrets_manager
      bitwarden.secrets.lookup community.general.onepassword_doc community.general.tss community.general.dsv
      azure.azcollection.azure_keyvault_secret google.cloud.gcp_secret_manager viczem.keepass.keepass
      cyberark.conjur.conjur_variable infisical.vault.read_secrets`;
    expect(await answered(names.split(/\s+/))).toEqual(new Set([MASK]));
  });

  it.each(['pass show db', 'op read op://a/b', 'cd x && sops -d a.yml', 'aws --region a ssm get-parameter'])(
    'is secret for the command `%s`',
    async (command) => expect(await answered(['pipe', 'lines'], command)).toEqual(new Set([MASK])),
  );

  it('is plain for other services and commands', async () => {
    expect(await answered(['dig', 'pipe', 'amazon.aws.aws_account_attribute'], 'git describe')).toEqual(
      new Set(['answer']),
    );
  });

  it('does not confirm a guess at a secret in its key, where secrets may not be revealed', async () => {
    const files = {
      hosts: 'a',
      'group_vars/all.yml': `used: "{{ lookup('pipe', word) }}"\nword: ${vaultValue('right')}`,
    };
    const guessing = async (guess: string, allowsReveal: boolean) => {
      const request = { op: 'vars', vaultPasswords: [VAULT_PASSWORD], answers: { [`pipe:${guess}`]: 1 } };
      return (await ask(files, request, { allowsReveal })).hosts.a;
    };
    expect(await guessing('right', false)).toEqual(await guessing('wrong', false));
    expect((await guessing('right', true)).vars.used).toBe(MASK);
  });
});

describe('what git ignores', () => {
  const askIn = async (project: string, request: object) =>
    JSON.parse((await execute({ project, inventory: ['hosts'], ...request }, localBackend({}))).text());

  it('is secret unless git tracks it, by all the rules of the repository', async () => {
    const repository = temporaryDirectory({ '.gitignore': '*.local.yml\n', 'ops/hosts': 'a\n' });
    commitAll(repository);
    writeFiles(repository, {
      '.git/info/exclude': 'mine.yml\n',
      'ops/group_vars/all/a.local.yml': 'ignored: 1\n',
      'ops/group_vars/all/b.local.yml': 'tracked: 1\n',
      'ops/group_vars/all/mine.yml': 'excluded: 1\n',
      'ops/group_vars/all/new.yml': 'untracked: 1\n',
    });
    runGit(repository, 'add', '--force', 'ops/group_vars/all/b.local.yml');
    const { hosts } = await askIn(`${repository}/ops`, { op: 'vars' });
    expect(hosts.a.vars).toEqual({ ignored: MASK, tracked: 1, excluded: MASK, untracked: 1 });
  });

  it('is plain in an installed role or collection, but not in a role of the repo', async () => {
    const role = (folder: string) => ({
      [`${folder}/defaults/main.yml`]: 'port: 80\n',
      [`${folder}/tasks/main.yml`]: '- command: listen {{ port }}\n',
    });
    const files = {
      '.gitignore': 'roles/vendor.*\ncollections/\nroles/own/defaults/main.yml\n',
      hosts: 'a\n',
      'site.yml': '- {hosts: all, gather_facts: false, roles: [vendor.web, acme.tools.web, own]}\n',
      ...{ ...role('roles/vendor.web'), ...role('collections/ansible_collections/acme/tools/roles/web') },
      ...role('roles/own'),
    };
    const project = temporaryDirectory(files);
    commitAll(project);
    const { payloads } = await askIn(project, { op: 'plan', playbook: 'site.yml' });
    expect(payloads.map(({ args }) => args._raw_params)).toEqual(['listen 80', 'listen 80', MASK]);
  });

  it('hides only what looks like a secret in an inventory that is ignored whole', async () => {
    const files = {
      '.gitignore': 'prod/\n',
      'prod/hosts': 'a ansible_host=10.0.0.1 join_token=t\n',
      'prod/group_vars/all/main.yml': 'db: {name: shop, password: p}\nurl: "pg://u:p@db"\nuse_secrets: true\n',
      'prod/group_vars/all/secrets.yml': 'other: s\n',
    };
    expect((await ask(files, { op: 'vars', inventory: ['prod/hosts'] })).hosts.a.vars).toEqual({
      ...{ ansible_host: '10.0.0.1', join_token: MASK, db: { name: 'shop', password: MASK } },
      ...{ url: MASK, use_secrets: true, other: MASK },
    });
  });
});

it.each([
  ['hosts', 'a ansible_password=word1 word2'],
  ['group_vars/all.yml', 'ansible_password: !word1'],
  ['hosts', 'all:\n  hosts:\n    a:\n      ansible_become_pass: *word1'],
])('quotes no part of a password that does not parse in %s: %j', async (path, text) => {
  const answer = JSON.stringify(await ask({ hosts: 'a', [path]: text }, { op: 'check' }));
  expect(answer).toContain('sets a password');
  expect(answer).not.toMatch(/word\d/);
});

it('does not show a password in the diff of a task that cannot be computed', async () => {
  const filesOf = (word) => ({
    hosts: 'a',
    'site.yml': playOf(`set_fact: {ansible_ssh_pass: "${word}{{ lookup('pipe', 'a') }}"}`),
  });
  const answer = JSON.stringify(
    await ask(filesOf('word1'), { op: 'diff', playbook: 'site.yml', base: filesOf('word2') }),
  );
  expect(answer).toContain('site.yml:4');
  expect(answer).not.toMatch(/word\d/);
});

it('leaves the switches that only speak of a password plain', async () => {
  const { hosts } = await ask({ hosts: 'a ansible_become_ask_pass=1 ansible_ssh_private_key_file=k' }, { op: 'vars' });
  expect(hosts.a.vars).toEqual({ ansible_become_ask_pass: 1, ansible_ssh_private_key_file: 'k' });
});

it('leaves the status of a no_log task and the facts of a no_log play plain', async () => {
  const tasks = [{ command: 'a', register: 'r' }];
  const plays = [
    { hosts: 'all', no_log: true, tasks },
    { hosts: 'all', gather_facts: false, tasks: [{ command: '{{ r.rc }} {{ r.changed }} {{ ansible_hostname }}' }] },
  ];
  const results = [
    { result: { rc: 0, changed: true, ansible_facts: { ansible_hostname: 'h' } }, action: 'gather_facts' },
  ];
  const request = { op: 'plan', playbook: 'site.yml', results: [...results, { result: { rc: 0, changed: true } }] };
  const { payloads } = await ask({ hosts: 'a', 'site.yml': JSON.stringify(plays) }, request);
  expect(payloads.at(-1).args).toEqual({ _raw_params: '0 True h' });
});

it('does not show a secret file as the hosts of an inventory, where secrets may not be revealed', async () => {
  const files = { 'files/token': vaultFile('abc123'), 'prod/hosts': vaultFile('web1') };
  const list = (source: string) =>
    ask(files, { op: 'inventory', inventory: [source], vaultPasswords: [VAULT_PASSWORD] }, { allowsReveal: false });
  for (const source of ['files/token', 'files']) expect((await list(source)).error.code).toBe('forbidden');
  expect((await list('prod/hosts')).hosts).toEqual(['web1']);
});

it('makes a name from a secret only with `reveal`', async () => {
  const files = { hosts: 'a', 'site.yml': playOf(`group_by: {key: "{{ lookup('env', 'STAGE') }}"}`) };
  const request = { op: 'plan', playbook: 'site.yml', env: { STAGE: 'prod' }, secretEnv: ['STAGE'] };
  expect((await ask(files, request)).payloads[0].error).toMatchObject({ code: 'unsupported' });
  expect((await ask(files, { ...request, reveal: true })).payloads[0]).toMatchObject({ status: 'ready' });
});

it('does not mask what is made from the plain members of a list that a set filter has compared', async () => {
  const users = `password: ${vaultValue('hunter22')}users: [{name: ann, password: "{{ password }}"}, {name: bob}]\n`;
  const templates = ["{{ users | union([{'name': 'cy', 'shell': 1, 'id': 2}]) | map(attribute='name') }}"];
  const request = { op: 'render', templates, vaultPasswords: [VAULT_PASSWORD] };
  const { hosts } = await ask({ hosts: 'a\n', 'group_vars/all.yml': users }, request);
  expect(hosts.a).toEqual([{ value: ['ann', 'bob', 'cy'] }]);
});
