import { afterAll, beforeEach, expect, it } from 'vitest';
import { RemoteFunction } from '../../../lib/adapters/remote/remote-function.js';
import { jsonError, jsonReply, replyWith, startFaultProxy } from '../../support/fault-proxy.js';
import { startS3 } from '../../support/s3-server.js';

const unused = await startS3();
const lambda = await startFaultProxy(unused.endpoint);
const environment = { AWS_ENDPOINT_URL_LAMBDA: lambda.endpoint, AWS_REGION: 'us-east-1' };
beforeEach(lambda.reset);
afterAll(() => Promise.all([lambda.close(), unused.close()]));

const answers = replyWith(jsonReply(200, { json: '{}' }));
const throttles = jsonError(429, 'TooManyRequestsException');
const hangsUp = async () => 'hang up' as const;

it('calls the region that an ARN names', async () => {
  lambda.inject(answers);
  await new RemoteFunction('arn:aws:lambda:eu-west-1:111122223333:function:compile', environment).invoke('{}');
  expect(lambda.requests[0].headers.authorization).toContain('/eu-west-1/lambda/');
});

it('waits out throttling, even for a request that writes', async () => {
  lambda.inject(throttles, { times: 4 });
  lambda.inject(answers);
  expect((await new RemoteFunction('compile', environment).invoke('{}')).answer.text()).toBe('{}');
});

it('gives up where throttling never ends', async () => {
  lambda.inject(throttles);
  await expect(new RemoteFunction('compile', environment, 50).invoke('{}')).rejects.toMatchObject({
    code: 'unavailable',
  });
});

it.each([hangsUp, jsonError(500, 'ServiceException')])('sends again only what can be repeated (%#)', async (fault) => {
  const remote = new RemoteFunction('compile', environment);
  lambda.inject(fault, { times: 2 });
  lambda.inject(answers);
  await expect(remote.invoke('{}')).rejects.toMatchObject({ hint: expect.stringContaining('may have been carried') });
  expect(lambda.requests).toHaveLength(1);
  await remote.invoke('{}', { isRepeatable: true });
  expect(lambda.requests).toHaveLength(3);
});
