import { expect, it } from 'vitest';
import { Varforge } from '../../lib/adapters/library.js';
import { commitAll, temporaryDirectory } from '../support/directories.js';
import { startStack } from '../support/stack.js';

const stack = await startStack();
const SOURCE = 'plugin: amazon.aws.aws_ec2\nregions: [us-east-1]\nhostnames: [instance-id]\n';
const REPO = { 'ansible.cfg': '[defaults]\ninventory = aws_ec2.yml', 'aws_ec2.yml': SOURCE };

function page(ids: string[], token = '') {
  const instances = ids.map((id) => `<item><instanceId>${id}</instanceId></item>`).join('');
  const reservations = `<reservationSet><item><instancesSet>${instances}</instancesSet></item></reservationSet>`;
  return { status: 200, body: `<Response>${reservations}${token && `<nextToken>${token}</nextToken>`}</Response>` };
}

/** Every listing has other instances. */
function keepLaunching(): void {
  let turn = 0;
  stack.answers.set('POST', async () => page(['a', 'b', 'c'].map((id) => `i-${id}${Math.floor(turn++ / 3)}`)));
}

const library = (settings = {}) => new Varforge({ environment: { ...stack.env, ...settings } });

it('reads every page, past an empty one, and keeps the listing for a short while', async () => {
  const pages = { first: page(['i-c', 'i-a'], 'second'), second: page([], 'third'), third: page(['i-b', 'i-a']) };
  stack.answers.set('POST', async ({ body }) => pages[new URLSearchParams(String(body)).get('NextToken') ?? 'first']);
  const [service, project] = [library(), temporaryDirectory(REPO)];
  expect((await service.inventory({ project })).hosts).toEqual(['i-a', 'i-b', 'i-c']);
  await service.vars({ project });
  expect(stack.other.requests).toHaveLength(3);
});

it('fails where EC2 refuses, or with strict_permissions off says which regions are missing', async () => {
  const body = '<Response><Errors><Error><Code>UnauthorizedOperation</Code></Error></Errors></Response>';
  stack.answers.set('POST', async () => ({ status: 403, body }));
  const ask = (more) => library().inventory({ project: temporaryDirectory({ ...REPO, 'aws_ec2.yml': SOURCE + more }) });
  await expect(ask('')).rejects.toMatchObject({ diagnostic: { code: 'forbidden', source: 'aws_ec2.yml:1' } });
  expect(await ask('strict_permissions: false')).toMatchObject({
    hosts: [],
    warnings: [{ message: expect.stringContaining('us-east-1') }],
  });
  await expect(ask('profile: other')).rejects.toThrow("'profile'");
});

it('shows both sides of a diff one listing', async () => {
  keepLaunching();
  const project = temporaryDirectory(REPO);
  commitAll(project);
  expect((await library().diff({ project, base: 'HEAD' })).changes).toEqual([]);
});

it('keeps the listing of its start for a whole run, in whichever process', async () => {
  keepLaunching();
  const project = temporaryDirectory({ ...REPO, 'site.yml': '- {hosts: all, gather_facts: false, tasks: [ping: {}]}' });
  const { runId, next } = await library().request('run.start', { project, playbook: 'site.yml' });
  expect(next.map(({ host }) => host)).toEqual(['i-a0', 'i-b0', 'i-c0']);
  expect((await library().request('run.get', { project, runId })).next).toEqual(next);
});

it('shows shards on different instances of the function one listing, and serves the refresh', async () => {
  keepLaunching();
  await stack.sync(temporaryDirectory(REPO), 'live');
  const [first, second, refresh] = await Promise.all([
    stack.startFunction('compile'),
    stack.startFunction('compile'),
    stack.startFunction('refresh', { VARFORGE_REFRESH: '[{"project": "live"}]' }),
  ]);
  const answers = await Promise.all(
    [first, second].map(({ invoke }, index) =>
      invoke({ op: 'vars', project: 'live', listingId: 'one', shard: { index, count: 2 } }),
    ),
  );
  const hosts = answers.flatMap((answer) => Object.keys(answer.hosts));
  expect(hosts).toEqual(['a', 'b', 'c'].map((id) => `i-${id}${hosts[0].at(-1)}`));

  stack.answers.set('POST', async () => page(['i-new']));
  await stack.put('facts/live/default/i-new', '{"ansible_facts": {"a": 1}}');
  expect((await refresh.invoke({})).refreshed).toMatchObject([{ sources: { drop: { updated: 1 } } }]);
});
