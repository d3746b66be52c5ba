import { expect, it } from 'vitest';
import { RunDriver } from '../../../lib/adapters/runs/driver.js';
import { RequestFailed, Varforge } from '../../../lib/index.js';
import { temporaryDirectory } from '../../support/directories.js';
import { playOf } from '../../support/plays.js';
import { commandOf } from '../../support/runs.js';

const varforge = new Varforge({ environment: {} });

function requestFor(...tasks: string[]) {
  const project = temporaryDirectory({ hosts: 'a\nb\nc\n', motd: 'hello', 'site.yml': playOf(...tasks) });
  return { project, runId: 'r1', inventory: ['hosts'], playbook: 'site.yml' };
}

it('runs as many hosts at once as it has forks, and gives them their files', async () => {
  let [running, most] = [0, 0];
  const texts = [];
  const executor = async ({ files }, run) => {
    most = Math.max(most, ++running);
    texts.push(String(await run.file(files[0])));
    return { changed: running-- > 0 };
  };
  const status = await varforge.run(requestFor('copy: {src: motd, dest: /x}'), executor, { forks: 2 });
  expect([status.state, most, texts]).toEqual(['succeeded', 2, ['hello', 'hello', 'hello']]);
});

it('keeps the results that it has when the executor throws, and resumes from there', async () => {
  const request = requestFor('{command: "{{ item }}", loop: [x, z]}');
  const ran = [];
  const executor = (payload) => {
    if (ran.push(commandOf(payload)) === 4) throw new Error('out of memory');
    return {};
  };
  await expect(varforge.run(request, executor, { forks: 1 })).rejects.toThrow('out of memory');
  expect((await varforge.run(request, executor, { forks: 1 })).state).toBe('succeeded');
  expect(ran).toEqual(['a x', 'a z', 'b x', 'b z', 'b z', 'c x', 'c z']);
});

it('returns a blocked run, and goes on once it can answer', async () => {
  const request = requestFor(`command: "{{ lookup('url', 'https://example.com') }}"`);
  expect(await varforge.run(request, () => ({}))).toMatchObject({ state: 'blocked', needs: [{ name: 'url' }] });
  expect((await varforge.run(request, () => ({}), { answer: () => 'x' })).state).toBe('succeeded');
});

it('brings the secrets of the environment with each call', async () => {
  const secret = { env: { TOKEN: 'hunter2' }, secretEnv: ['TOKEN'], reveal: true, hosts: 'a' };
  const request = { ...requestFor('command: x', `command: "{{ lookup('env', 'TOKEN') }}"`), ...secret };
  const ran = [];
  await varforge.run(request, (payload) => ({ at: ran.push(commandOf(payload)) }));
  expect(ran).toEqual(['a x', 'a hunter2']);
  const without = await varforge.request('run.get', { project: request.project, runId: 'r1', reveal: true });
  expect(without).toMatchObject({ state: 'blocked', needs: [{ key: 'env:TOKEN' }], warnings: [{ code: 'vault' }] });
});

it('splits large results over calls, and repeats a call whose answer is lost', async () => {
  const sizes = [];
  const service = async (op, fields) => {
    const answer = await varforge.request(op, fields);
    if (sizes.push(JSON.stringify(fields).length) === 2)
      throw new RequestFailed({ code: 'unavailable', message: 'lost' });
    return answer;
  };
  const status = await new RunDriver(service, requestFor('setup:'), () => ({ big: 'x'.repeat(1_500_000) }), {}).drive();
  expect([status.state, sizes.length]).toEqual(['succeeded', 5]);
  expect(Math.max(...sizes)).toBeLessThan(2_000_000);
});
