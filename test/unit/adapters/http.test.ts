import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type RunningServer, serve } from '../../../lib/adapters/http/serve.js';
import { VarforgeError } from '../../../lib/diagnostics/errors.js';
import { failureBody, respondWith } from '../../../lib/service/protocol/response-body.js';
import { temporaryDirectory } from '../../support/directories.js';

let server: RunningServer;

const echo = async (received: string | object) => respondWith(received as object);

beforeAll(async () => {
  server = await serve(echo, { port: 0, defaults: { project: 'shop', vaultPasswords: ['word'] } });
});
afterAll(() => server.close());

async function post(path: string, body: string, init: RequestInit = {}) {
  const response = await fetch(server.url + path, { method: 'POST', body, ...init });
  const text = await response.text();
  return { status: response.status, text, ...JSON.parse(text) };
}

describe('the HTTP API', () => {
  it('takes the operation from the path, and passes values on unchanged', async () => {
    const { text } = await post('/v1/facts.set', '\ufeff{"facts":{"web":{"2":1.0,"1":18446744073709551617}}}');
    expect(text).toBe('{"facts":{"web":{"2":1.0,"1":18446744073709551617}},"op":"facts.set","project":"shop"}');
  });

  it('adds a default only where the request lacks it', async () => {
    expect(await post('/v1/vars', '{"project":"own"}')).toMatchObject({ project: 'own', vaultPasswords: ['word'] });
  });

  it.each(['{"op":"facts.set"}', '{"op":"vars","op":"facts.set"}', '[]', '{', ''])(
    'refuses %j on /v1/vars',
    async (body) => {
      expect(await post('/v1/vars', body)).toMatchObject({ status: 400, error: { code: 'bad-request' } });
    },
  );

  it.each(['plan', 'run.start'])('saves the facts of %s only on a route of their own', async (op) => {
    expect(await post(`/v1/${op}`, '{"saveFacts":true}')).toMatchObject({
      status: 403,
      error: { hint: `Use /v1/${op}.saveFacts.` },
    });
    expect(await post(`/v1/${op}`, '{"saveFacts":false}')).toMatchObject({ status: 200 });
    expect(await post(`/v1/${op}.saveFacts`, `{"op":"${op}"}`)).toMatchObject({ status: 200, op, saveFacts: true });
  });

  it('names the nearest route, and the method', async () => {
    expect(await post('/v1/var', '{}')).toMatchObject({
      status: 404,
      error: { hint: expect.stringContaining('/v1/vars') },
    });
    expect(await post('/v1/vars', '{}', { method: 'PUT' })).toMatchObject({ status: 405 });
  });

  it.each([
    ['conflict', 409],
    ['limit', 413],
    ['syntax', 422],
    ['unavailable', 503],
  ] as const)('answers %s with %i', async (code, status) => {
    const failing = await serve(async () => failureBody(new VarforgeError(code, 'no')), { port: 0 });
    const response = await fetch(`${failing.url}/v1/vars`, { method: 'POST', body: '{}' });
    expect([response.status, await response.json()]).toEqual([status, { error: { code, message: 'no' } }]);
    await failing.close();
  });
});

describe('serve', () => {
  it.each([{ origin: 'https://page.example' }, { host: 'page.example' }])('refuses a web page: %j', async (headers) => {
    const [response] = await once(request(`${server.url}/v1/vars`, { method: 'POST', headers }).end('{}'), 'response');
    expect(response.resume().statusCode).toBe(403);
  });

  it('refuses `reveal`', async () => {
    expect(await post('/v1/vars', '{"reveal":true}')).toMatchObject({ status: 403, error: { code: 'forbidden' } });
  });

  it('keeps requests to the folder that it serves', async () => {
    const outer = temporaryDirectory({ 'repo/staging/hosts': '', 'private/key': '' });
    const confinedTo = join(outer, 'repo');
    symlinkSync('../private', join(confinedTo, 'link'));
    const confined = await serve(echo, { port: 0, confinedTo });
    const statusOf = async (fields: object) =>
      (await fetch(`${confined.url}/v1/diff`, { method: 'POST', body: JSON.stringify(fields) })).status;
    for (const reference of [confinedTo, `${confinedTo}/staging`, `${confinedTo}@main`, 'origin/main', 'shop']) {
      expect(await statusOf({ project: reference, base: reference }), reference).toBe(200);
    }
    for (const reference of [outer, `${outer}/private@main`, `${confinedTo}/link`, `${confinedTo}/..`, 's3://a/b']) {
      expect([await statusOf({ project: reference }), await statusOf({ base: reference })]).toEqual([403, 403]);
    }
    await confined.close();
  });

  it('says when its port is taken', async () => {
    await expect(serve(echo, { port: Number(new URL(server.url).port) })).rejects.toThrow('EADDRINUSE');
  });
});
