import pLimit from 'p-limit';
import { expect, it } from 'vitest';
import { varforge } from '../support/cli.js';
import { commitAll, temporaryDirectory, writeFiles } from '../support/directories.js';
import { playOf } from '../support/plays.js';
import { MARKER } from '../support/secret-sources.js';
import { vaultFile, vaultValue } from '../support/vault.js';

const SECRETS = {
  inline: 'inline',
  sealed: 'sealed',
  connection: 'ansible_password',
  ignored: 'ignored',
  ignoredFile: "lookup('file', 'own.key')",
  passwordFile: "lookup('file', 'word')",
  environment: "lookup('env', 'DEPLOY_TOKEN')",
  store: "lookup('aws_ssm', '/db')",
};

/** Every secret is used in a variable, a file, a fault and a need, and all of that changes with `port`. */
function repoWith(port: number) {
  const uses = Object.entries(SECRETS).flatMap(([name, expression]) => [
    `${name}_url: "{{ port }} {{ ${expression} }}"`,
    `${name}_fault: "{{ {}[port ~ ${expression}] }}"`,
    `${name}_need: "{{ lookup('pipe', port ~ ${expression}) }}"`,
  ]);
  const all = Object.values(SECRETS).map((expression) => `{{ ${expression} }}`);
  return {
    'ansible.cfg': '[defaults]\ninventory = hosts\nbecome_password_file = word\n',
    '.gitignore': 'own.*\n.varforge\n',
    hosts: `a ansible_password=${MARKER}${port} slip="{{ prot }}"\n`,
    word: MARKER,
    'own.key': MARKER,
    'group_vars/all/own.yml': `{ignored: ${MARKER}, other_slip: "{{ prot }}"}\n`,
    'group_vars/all/vault.yml': vaultFile(`sealed: ${MARKER}${port}\n`),
    'group_vars/all/main.yml': [
      `port: ${port}`,
      ...uses,
      `all: "${all.join(' ')}"`,
      `inline: ${vaultValue(MARKER)}`,
    ].join('\n'),
    'app.j2': `port={{ port }}\n${all.join('\n')}\n`,
    'site.yml': playOf(
      '{command: fetch, no_log: true, register: fetched}',
      'command: use {{ fetched.stdout }} {{ port }}',
      'template: src=app.j2 dest=/app',
      'copy: src=own.key dest=/{{ port }}',
      'command: "{{ environment_need }} {{ slip }}"',
    ),
  };
}

const VIEWS = [
  ...['vars', 'vars --json', 'inventory --list', 'inventory --host a', 'render {{all}} {{sealed_fault}}'],
  ...['explain a all', 'plan site.yml -v', 'plan site.yml --json'],
  ...['text', 'json', 'github', 'sarif'].map((format) => `check site.yml --format ${format}`),
  'check',
  ...['text', 'json', 'markdown'].map((format) => `diff HEAD site.yml -v --format ${format}`),
];

it('shows the marker of no source in any view of the command, and all of them with --reveal', async () => {
  const cwd = temporaryDirectory(repoWith(80));
  commitAll(cwd);
  writeFiles(cwd, repoWith(81));
  const given = temporaryDirectory({
    password: 'open sesame',
    answers: `"aws_ssm:/db": ${MARKER}`,
    results: `[{register: fetched, result: {stdout: ${MARKER}}}]`,
  });
  const show = async (view: string) => {
    const results = /^(?:plan|check|diff) .*site/.test(view) ? ` --results ${given}/results` : '';
    const command = `${view} --vault-password-file ${given}/password --answers ${given}/answers${results}`;
    const { stdout, stderr, status } = await varforge(command, { cwd, env: { DEPLOY_TOKEN: MARKER } });
    expect(status, `${view}: ${stderr}`).not.toBe(2);
    return stdout + stderr;
  };
  await pLimit(2).map(VIEWS, async (view) => {
    const shown = await show(view);
    expect.soft(shown, view).not.toContain(MARKER);
    expect.soft(shown, view).toMatch(/<secret>|a secret|prot/);
  });
  expect((await show('render {{all}} --reveal')).split(MARKER)).toHaveLength(Object.keys(SECRETS).length + 1);
});
