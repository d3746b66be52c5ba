import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { localBackend } from '../../../lib/adapters/local-backend.js';
import { publish } from '../../../lib/adapters/publishing/publish.js';
import { readText } from '../../../lib/formats/project-files.js';
import type { Backend } from '../../../lib/service/backend.js';
import { execute } from '../../../lib/service/execute.js';
import { temporaryDirectory, textsOf } from '../../support/directories.js';
import { numbered } from '../../support/facts.js';
import { type FaultProxy, loseReply, replyWith, stall, startFaultProxy } from '../../support/fault-proxy.js';
import { type S3Server, startS3 } from '../../support/s3-server.js';
import { VAULT_PASSWORD, vaultFile } from '../../support/vault.js';

let s3: S3Server;
let proxy: FaultProxy;
let environment: Record<string, string>;
let backend: Backend;

beforeAll(async () => {
  s3 = await startS3();
  proxy = await startFaultProxy(s3.endpoint);
  environment = { AWS_ENDPOINT_URL_S3: proxy.endpoint, VARFORGE_BUCKET: s3.bucket };
});
beforeEach(() => {
  s3.objects.clear();
  proxy.reset();
  backend = localBackend(environment);
});
afterAll(() => Promise.all([proxy.close(), s3.close()]));

const filesOf = async (reference: string) => (await backend.openProject(reference)).withFiles((files) => files);
const read = async (reference: string) => (await backend.openProject(reference)).withFiles((files) => textsOf(files));
const publishFiles = (contents: Record<string, string>) => publish(temporaryDirectory(contents), 'shop', environment);
const s3Error = (status: number, code: string) => replyWith({ status, body: `<Error><Code>${code}</Code></Error>` });
const forKey = (part: string) => (seen: { url: string }) => seen.url.includes(part);

function sync(contents: Record<string, string>) {
  for (const [path, text] of Object.entries(contents)) s3.put(`projects/shop/${path}`, text);
}

describe('a published project', () => {
  it('still knows which of its files git ignores', async () => {
    const directory = temporaryDirectory({ '.gitignore': 'own.yml\n', 'own.yml': '', hosts: '' });
    await publish(directory, 'shop', environment, { include: ['own.yml'] });
    const files = await filesOf('shop');
    expect(['own.yml', 'hosts'].map((path) => files.isIgnored(`/project/${path}`))).toEqual([true, false]);
  });

  it('costs a warm reader one call, or none for a named revision', async () => {
    const { reference } = await publishFiles({ hosts: 'one' });
    const first = await filesOf('shop');
    proxy.reset();
    expect(await filesOf('shop')).toBe(first);
    expect(await filesOf(reference)).toBe(first);
    expect(proxy.requests).toHaveLength(1);
  });

  it('shows a new revision at once, and still has the old one', async () => {
    const { reference } = await publishFiles({ hosts: 'one' });
    await read('shop');
    await publishFiles({ hosts: 'two' });
    expect([await read('shop'), await read(reference)]).toEqual([{ hosts: 'two' }, { hosts: 'one' }]);
  });

  it("does not give a kept revision under another project's name", async () => {
    const { revision } = await publishFiles({ hosts: 'one' });
    await read('shop');
    await expect(read(`other@${revision}`)).rejects.toMatchObject({ code: 'not-found' });
  });

  it('is read whole when a publish lands between the pointer and the archive', async () => {
    await publishFiles({ a: 'old', b: 'old' });
    proxy.inject(
      async (_seen, forward) => {
        await publishFiles({ a: 'new', b: 'new' });
        return forward();
      },
      { on: forKey('.tar.gz'), times: 1 },
    );
    expect([await read('shop'), await read('shop')]).toEqual([
      { a: 'old', b: 'old' },
      { a: 'new', b: 'new' },
    ]);
  });

  it('stays as it was when a publish dies before the pointer', async () => {
    await publishFiles({ hosts: 'old' });
    proxy.inject(s3Error(500, 'InternalError'), { on: forKey('.tar.gz') });
    await expect(publishFiles({ hosts: 'new' })).rejects.toMatchObject({ code: 'unavailable' });
    proxy.reset();
    expect(await read('shop')).toEqual({ hosts: 'old' });
  });

  it('is published although replies to applied writes are lost', async () => {
    proxy.inject(loseReply, { on: forKey('.tar.gz'), times: 1 });
    proxy.inject(loseReply, { on: forKey('current.json'), times: 1 });
    await publishFiles({ hosts: 'web' });
    expect(await read('shop')).toEqual({ hosts: 'web' });
  });

  it('is dropped from memory once others have pushed it out', async () => {
    const { reference } = await publishFiles({ hosts: 'first' });
    const first = await filesOf(reference);
    for (const hosts of numbered('web', 8)) await filesOf((await publishFiles({ hosts })).reference);
    expect(await filesOf(reference)).not.toBe(first);
  });
});

describe('a plain prefix', () => {
  it('serves no credentials, and keeps secret what git ignores', async () => {
    const refused = ['.env', '.vault_pass', 'keys/prod', 'id_ed25519', '.git/config'];
    sync({
      ...Object.fromEntries([...refused, 'local.txt', 'templates/.env'].map((path) => [path, 'text'])),
      'ansible.cfg': '[defaults]\ninventory = hosts\nvault_password_file = keys/prod\n',
      'files/id_rsa': vaultFile('text'),
      'old/ansible.cfg': 'broken',
      '.gitignore': 'local.txt\n',
      hosts: 'a\n',
    });
    const templates = [...refused, 'files/id_rsa', 'local.txt', 'templates/.env'].map(
      (path) => `{{ lookup('file', '${path}') }}`,
    );
    const render = async (reveal: boolean) =>
      JSON.parse(
        (
          await execute({ op: 'render', project: 'shop', templates, reveal, vaultPasswords: [VAULT_PASSWORD] }, backend)
        ).text(),
      ).hosts.a;
    expect((await render(false)).slice(-2)).toEqual([{ value: '<secret>' }, { value: 'text' }]);
    expect((await render(true)).map(({ value }) => value)).toEqual([
      ...refused.map(() => undefined),
      'text',
      'text',
      'text',
    ]);
  });

  it('has its own keys only, whatever they are called', async () => {
    const contents = { 'a b+c%20&<é>?#.yml': 'odd', 'Zone/empty': '', 'files/logo.png': 'png' };
    sync({
      ...contents,
      'Zone/': '',
      files: '',
      '.git/config': '',
      '.varforge/facts/web': '',
      '../up': '',
      'a//b': '',
    });
    s3.put('projects/shop2/hosts', 'a neighbour');
    expect(await read('shop')).toEqual(contents);
  });

  it('is listed past 1,000 keys, and few reads have to start again', async () => {
    const contents = Object.fromEntries(numbered('host_vars/Web', 1100).map((path) => [path, path]));
    sync({
      ...contents,
      'roles/web/tasks/main.yml': '',
      'roles/web/templates/a.j2': 'a',
      'roles/db/vars/main.yml': 'b',
    });
    let runs = 0;
    const texts = await (await backend.openProject('shop')).withFiles((files) => {
      runs++;
      return textsOf(files);
    });
    expect(texts).toMatchObject(contents);
    expect(runs).toBe(2);
  });

  it('keeps its object while nothing changes, and then fetches only what did', async () => {
    sync({ hosts: 'one', 'site.yml': 'same' });
    const first = await filesOf('shop');
    expect(await filesOf('shop')).toBe(first);
    sync({ hosts: 'two' });
    proxy.reset();
    expect(await filesOf('shop')).not.toBe(first);
    expect(proxy.requests.filter(forKey('site.yml'))).toEqual([]);
    expect([await read('shop'), textsOf(first).hosts]).toEqual([{ hosts: 'two', 'site.yml': 'same' }, 'one']);
  });

  it('never mixes a listing with a later upload', async () => {
    sync({ hosts: 'old', 'roles/web/tasks/main.yml': 'old' });
    const project = await backend.openProject('shop');
    sync({ hosts: 'new', 'roles/web/tasks/main.yml': 'new' });
    await expect(project.withFiles(textsOf)).rejects.toMatchObject({ code: 'unavailable' });
    expect(await read('shop')).toEqual({ hosts: 'new', 'roles/web/tasks/main.yml': 'new' });
  });

  it('is not hindered by a refused file that nothing reads', async () => {
    sync({ hosts: 'web', 'private.yml': 'x' });
    proxy.inject(s3Error(403, 'AccessDenied'), { on: forKey('private.yml') });
    const project = await backend.openProject('shop');
    expect(await project.withFiles((files) => readText(files, '/project/hosts'))).toBe('web');
    await expect(project.withFiles(textsOf)).rejects.toMatchObject({ code: 'forbidden' });
  });

  it('is not-found when it is empty, and over the limit when it is huge', async () => {
    await expect(read('shop')).rejects.toMatchObject({ code: 'not-found' });
    sync({ a: '', b: '', c: '' });
    backend = localBackend({ ...environment, VARFORGE_LIMIT_PROJECT_FILES: '2' });
    await expect(read('shop')).rejects.toMatchObject({ code: 'limit' });
  });
});

describe.each([
  ['throttling', s3Error(503, 'SlowDown')],
  ['a 500', s3Error(500, 'InternalError')],
  ['a stalled server', stall],
  ['a lost reply', loseReply],
])('with %s', (_name, fault) => {
  beforeEach(() => {
    sync({ 'site.yml': 'plays' });
    backend = localBackend({ ...environment, VARFORGE_AWS_TIMEOUT_MS: '500' });
  });

  it.each(['current.json', 'list-type', 'site.yml'])('once, on %s, the read succeeds', async (part) => {
    proxy.inject(fault, { on: forKey(part), times: 1 });
    expect(await read('shop')).toEqual({ 'site.yml': 'plays' });
  });

  it('every time, the read is unavailable, and the next one succeeds', async () => {
    proxy.inject(fault, { on: forKey('site.yml') });
    await expect(read('shop')).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('site.yml'),
    });
    proxy.reset();
    expect(await read('shop')).toEqual({ 'site.yml': 'plays' });
  });
});

it('gives up on a body that stops halfway', async () => {
  sync({ 'site.yml': 'plays' });
  backend = localBackend({ ...environment, VARFORGE_AWS_TIMEOUT_MS: '300' });
  proxy.inject(replyWith({ status: 200, headers: { 'content-length': 5 }, body: 'pl' }), { on: forKey('site.yml') });
  await expect(read('shop')).rejects.toMatchObject({ code: 'unavailable' });
});
