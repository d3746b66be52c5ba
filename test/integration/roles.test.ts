import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { afterAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { ROUTES } from '../../lib/adapters/http/routes.js';
import { copyOfShop, ROOT, SHOP } from '../support/cli.js';
import { writeFiles } from '../support/directories.js';
import { dynamoClient, version1Item } from '../support/dynamo.js';
import { jsonReply, startFaultProxy } from '../support/fault-proxy.js';
import { httpEvent, startStack } from '../support/stack.js';

const read = (path) => parse(readFileSync(join(ROOT, path), 'utf8'));
const { Resources: ROLES } = read('infra/resources/roles.yml');
const { Resources: RUNS } = read('infra/resources/runs.yml');
const { Resources: CALLERS } = read('infra/resources/callers.yml');
const { Resources: REVIEW } = read('infra/resources/review.yml');

const stack = await startStack();
const sources = ['drop', 'ec2', 'ssm'].map((type) => ({ type }));
const settings = {
  VARFORGE_VAULT_PATH: '/vault',
  VARFORGE_REFRESH: JSON.stringify([{ project: 'synced', sources }, { project: 'live' }]),
};
const refresh = await stack.startFunction('refresh', settings);
const lambda = await startFaultProxy(refresh.endpoint);
afterAll(() => lambda.close());
await Promise.all([stack.sync(SHOP, 'synced'), stack.publish(SHOP, 'published')]);
await stack.put('facts/synced/default/web2', '{"ansible_facts": {"a": 1}}');
stack.answers.set('GetParametersByPath', async () => jsonReply(200, { Parameters: [] }));
stack.answers.set('GetInventory', async () => jsonReply(200, { Entities: [] }));
const regions = '<Response><regionInfo><item><regionName>us-east-1</regionName></item></regionInfo></Response>';
stack.answers.set('POST', async () => ({ status: 200, body: regions }));
await stack.put('projects/live/ansible.cfg', '[defaults]\ninventory = aws_ec2.yml');
await stack.put('projects/live/aws_ec2.yml', 'plugin: aws_ec2');

/** Only the move of a record from version 1 deletes an item. */
async function putVersion1(host: string): Promise<void> {
  const item = { ...version1Item(), space: { S: 'synced#default' }, host: { S: host } };
  await dynamoClient(stack.table.endpoint).send(new PutItemCommand({ TableName: 'estate-facts', Item: item }));
  stack.table.reset();
}

/** The calls so far, each as an IAM action and a resource in the spelling of the templates. */
function callsMade(): string[][] {
  const ofS3 = ({ method, url }) => {
    const key = decodeURIComponent(url.split('?')[0]).replace(/^\/estate\/?/, '');
    return key
      ? [method === 'PUT' ? 's3:PutObject' : 's3:GetObject', `\${Bucket.Arn}/${key}`]
      : ['s3:ListBucket', '${Bucket.Arn}'];
  };
  const ofOther = ({ operation, body }) => {
    if (operation === 'POST') return [`ec2:${new URLSearchParams(String(body)).get('Action')}`, '*'];
    return [`ssm:${operation}`, JSON.parse(body).Path ?? '*'];
  };
  return [
    ...stack.s3.requests.map(ofS3),
    ...stack.table.requests.map(({ operation, body }) => [
      `dynamodb:${operation}`,
      body.includes('estate-runs') ? 'RunTable' : 'FactTable',
    ]),
    ...stack.other.requests.map(ofOther),
    ...lambda.requests.map(() => ['lambda:InvokeFunction', 'RefreshLambdaFunction']),
  ];
}

function grantsOf(documents): { action: string; resource: string }[] {
  const spelt = (resource) =>
    resource['Fn::GetAtt']?.[0] ?? resource['Fn::Sub']?.replace(/.*vaultPath\}/, '/vault') ?? resource;
  return documents
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement)
    .flatMap(({ Action, Resource }) =>
      [Action].flat().flatMap((action) => [Resource].flat().map((each) => ({ action, resource: spelt(each) }))),
    );
}

function allows({ action, resource }, [calledAction, calledResource]): boolean {
  const pattern = resource.replace(/[${}.]/g, '\\$&').replaceAll('*', '.*');
  return action === calledAction && new RegExp(`^${pattern}$`).test(calledResource);
}

/** Lambda itself uses the grants of the policy named `log`. */
function expectExactly(documents): void {
  const [grants, calls] = [grantsOf(documents.filter(({ PolicyName }) => PolicyName !== 'log')), callsMade()];
  expect(
    calls.filter((call) => !grants.some((grant) => allows(grant, call))),
    'not allowed',
  ).toEqual([]);
  expect(
    grants.filter((grant) => !calls.some((call) => allows(grant, call))),
    'never used',
  ).toEqual([]);
}

it.each([
  ['compile', 'CompileRole', (request) => request, (response) => response],
  ['compile', 'RunRole', (request) => request, (response) => response],
  ['http', 'HttpRole', ({ op, ...body }) => httpEvent(`/v1/${op}`, body), ({ body }) => JSON.parse(body)],
])('the bundle %s makes the calls that %s allows, and no others', async (name, role, wrap, unwrap) => {
  lambda.reset();
  lambda.inject(async () => jsonReply(200, { json: '{"sources":{}}' }));
  const remote = { VARFORGE_REFRESH_FUNCTION: 'refresh', AWS_ENDPOINT_URL_LAMBDA: lambda.endpoint };
  const { invoke } = await stack.startFunction(name, { ...settings, ...remote });
  await putVersion1('web1');
  const requests = [
    { op: 'facts.set', facts: { web1: { a: 1 } } },
    { op: 'facts.list' },
    { op: 'facts.delete', hostNames: ['web1'] },
    { op: 'facts.refresh' },
    { op: 'diff', base: 'published', playbook: 'site.yml' },
    { op: 'vars', resultUrl: true },
    { op: 'inventory', project: 'live', listingId: role },
  ];
  const run = {
    op: 'run.start',
    runId: role,
    playbook: 'site.yml',
    extraVars: { large: randomBytes(30_000).toString('hex') },
  };
  if (role !== 'CompileRole') requests.push({ ...run, resultUrl: true });
  for (const request of requests) {
    const { error, resultUrl } = unwrap(await invoke(wrap({ project: 'synced', ...request })));
    expect(error).toBeUndefined();
    if (resultUrl) await fetch(resultUrl);
  }
  expectExactly(ROLES[role].Properties.Policies);
});

it('the role of refresh allows its calls, and no others', async () => {
  lambda.reset();
  await putVersion1('web2');
  expect((await refresh.invoke({})).refreshed).toMatchObject([
    { sources: { drop: { updated: 1 } } },
    { project: 'live' },
  ]);
  expectExactly(ROLES.RefreshRole.Properties.Policies);
});

it("the policy for publishing allows the command's calls, and no others", async () => {
  lambda.reset();
  await stack.publish(SHOP, 'again');
  expectExactly([CALLERS.PublishPolicy.Properties]);
});

describe("a pull request's job", () => {
  const startReview = () => {
    const { environment } = read('serverless.yml').functions.review;
    return stack.startFunction('compile', { ...settings, ...environment });
  };

  it('may add a revision and invoke the review function, and no more', async () => {
    lambda.reset();
    await stack.cli('publish published --no-current');
    const [publishing, invoking, ...others] = REVIEW.PullRequestPolicy.Properties.PolicyDocument.Statement;
    expectExactly([{ PolicyDocument: { Statement: [publishing] } }]);
    expect(stack.s3.requests.map(({ headers }) => headers['if-none-match'])).toEqual(['*']);
    expect(publishing.Condition).toEqual({ Null: { 's3:if-none-match': 'false' } });
    expect(grantsOf([{ PolicyDocument: { Statement: [invoking, ...others] } }])).toEqual([
      { action: 'lambda:InvokeFunction', resource: 'ReviewLambdaFunction' },
    ]);
  });

  it('reads through a role that allows those calls, and no others', async () => {
    lambda.reset();
    const { invoke } = await startReview();
    const requests = [
      { op: 'facts.list' },
      { op: 'facts.get', hostNames: ['web1'] },
      { op: 'diff', base: 'published', playbook: 'site.yml' },
      { op: 'inventory', project: 'live' },
    ];
    for (const request of requests) {
      await fetch((await invoke({ project: 'synced', resultUrl: true, ...request })).resultUrl);
    }
    expectExactly(REVIEW.ReviewRole.Properties.Policies);
  });

  it('is refused whatever writes facts', async () => {
    const { invoke } = await startReview();
    const requests = [
      { op: 'facts.set', facts: { web1: { a: 1 } } },
      { op: 'facts.delete', hostNames: ['web1'] },
      { op: 'facts.refresh' },
      { op: 'plan', playbook: 'site.yml', saveFacts: true },
    ];
    for (const request of requests) {
      expect((await invoke({ project: 'synced', ...request })).error.code, request.op).toBe('forbidden');
    }
    expect(stack.table.requests).toEqual([]);
  });

  it('compares its revision with the current one, as the deploy guide says', async () => {
    const cwd = copyOfShop();
    writeFiles(cwd, { 'inventory/host_vars/db1.yml': 'added: 1\n' });
    const revision = (await stack.cli('publish published --no-current', { cwd })).stdout.trim();
    const env = { AWS_ENDPOINT_URL_LAMBDA: (await startReview()).endpoint };
    const { stdout } = await stack.cli(`diff published site.yml -C ${revision} --remote review`, { env });
    expect(stdout).toContain('variable added on db1');
  });
});

it('deploys every route behind IAM, and grants each as reading, writing or running', () => {
  const deployed = read('serverless.yml').functions.http.events.map(({ httpApi }) => httpApi);
  expect(deployed).toEqual(ROUTES.map(({ path }) => ({ method: 'POST', path, authorizer: { type: 'aws_iam' } })));
  const granted = (name) =>
    grantsOf([{ ...CALLERS, ...RUNS }[name].Properties]).map(({ resource }) => resource.replace(/.*POST/, ''));
  const writes = (path) => /saveFacts|facts\.(?:set|delete|refresh)/.test(path);
  const all = ROUTES.map(({ path }) => path);
  const [paths, ofRuns] = [false, true].map((wanted) => all.filter((path) => path.startsWith('/v1/run.') === wanted));
  expect(granted('RunPolicy')).toEqual([...ofRuns, 'RunLambdaFunction']);
  expect(granted('ReadPolicy')).toEqual(paths.filter((path) => !writes(path)));
  expect(granted('WriteFactsPolicy')).toEqual(paths.filter(writes));
});

it('gives the run table to the http and run functions alone', () => {
  const { provider, functions } = parse(readFileSync(join(ROOT, 'serverless.yml'), 'utf8'), { merge: true });
  const hasTable = (name) => 'VARFORGE_RUN_TABLE' in { ...provider.environment, ...functions[name].environment };
  expect(Object.keys(functions).filter(hasTable)).toEqual(['http', 'run']);
});
