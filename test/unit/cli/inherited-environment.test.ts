import { expect, it } from 'vitest';
import { inheritedEnvironment } from '../../../lib/cli/inherited-environment.js';
import { ask } from '../../support/ask.js';

const PLAIN = { HOME: '/home/a', USER: 'a', ANSIBLE_FORKS: '9', AWS_REGION: 'eu-west-1', http_proxy: 'http://p:80' };
const SECRET = {
  DEPLOY_TOKEN: 't',
  ANSIBLE_VAULT_PASSWORD: 't',
  AWS_SECRET_ACCESS_KEY: 't',
  GITHUB_TOKEN: 't',
  https_proxy: 'http://u:t@p:80',
};

async function rendered(environment: object, templates: string[], isRemote = false, more = {}) {
  const { env, secretEnv } = inheritedEnvironment(environment, ['STAGE'], isRemote);
  const request = { op: 'render', templates, env: Object.fromEntries(env), secretEnv, ...more };
  return (await ask({ hosts: 'a' }, request)).hosts.a.map(({ value, deferred }) => deferred?.[0].key ?? value);
}

const lookups = (names: string[]) => names.map((name) => `{{ lookup('env', '${name}') }}`);

it('shows harmless and listed names, and those that are empty or not set', async () => {
  const environment = { ...PLAIN, STAGE: 'prod', EMPTY: '' };
  expect(await rendered(environment, lookups([...Object.keys(environment), 'UNSET']))).toEqual([
    ...Object.values(environment),
    '',
  ]);
});

it('hides every other, until it is revealed', async () => {
  const templates = [...lookups(Object.keys(SECRET)), "{{ '$DEPLOY_TOKEN' | expandvars }}"];
  expect(await rendered(SECRET, templates)).toEqual(templates.map(() => '<secret>'));
  expect(await rendered(SECRET, templates, false, { reveal: true })).toEqual([...Object.values(SECRET), 't']);
});

it("keeps AWS credentials from a deployment, which says that it lacks them and does not take them for ''", async () => {
  const templates = lookups(['AWS_REGION', 'AWS_SECRET_ACCESS_KEY']);
  const key = 'env:AWS_SECRET_ACCESS_KEY';
  expect(await rendered({ ...PLAIN, ...SECRET }, templates, true)).toEqual(['eu-west-1', key]);
  expect(await rendered(SECRET, templates, true, { answers: { [key]: 't' } })).toEqual(['', '<secret>']);
});
