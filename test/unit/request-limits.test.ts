import { expect, it, onTestFinished, vi } from 'vitest';
import { threadsFor } from '../../lib/cli/threads.js';
import { ask } from '../support/ask.js';

it('stops a request whose hosts together take too long, although no template does', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const request = {
    op: 'render',
    templates: ['{{ range(30000) | map("string") | join(inventory_hostname) | length }}'],
  };
  const answer = (hosts: number) =>
    ask({ hosts: `web[1:${hosts}]\n` }, request, { onProgress: () => vi.advanceTimersByTime(100_000) });
  expect((await answer(5)).error).toBeUndefined();
  expect((await answer(8)).error).toMatchObject({ code: 'limit', hint: expect.stringContaining('REQUEST_SECONDS') });
});

it.each([
  [9999, 8, 1],
  [10_000, 8, 2],
  [100_000, 1, 1],
  [100_000, 64, 8],
])('spreads %i hosts on %i cores over %i threads', (hosts, cores, threads) => {
  expect(threadsFor(hosts, cores)).toBe(threads);
});
