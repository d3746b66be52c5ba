import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { keepComment } from '../../../lib/adapters/comments/keep-comment.js';
import { threadOfJob } from '../../../lib/adapters/comments/threads.js';
import { commentServer } from '../../support/comment-server.js';
import { temporaryDirectory } from '../../support/directories.js';

const JOBS = {
  github: (url) => ({
    GITHUB_API_URL: url,
    GITHUB_REPOSITORY: 'team/infra',
    GITHUB_EVENT_PATH: join(temporaryDirectory({ event: '{"pull_request": {"number": 7}}' }), 'event'),
  }),
  gitlab: (url) => ({
    CI_API_V4_URL: url,
    CI_PROJECT_ID: '99',
    CI_MERGE_REQUEST_PROJECT_ID: '3',
    CI_MERGE_REQUEST_IID: '7',
  }),
};

describe.each(['github', 'gitlab'])('on %s', (service) => {
  it("keeps one comment up to date, on a later page too, and leaves everyone else's alone", async () => {
    const { url, comments, add } = await commentServer(service);
    const thread = threadOfJob({ ...JOBS[service](url), COMMENT_TOKEN: 'writer' });
    for (let count = 0; count < 120; count++) add('person', 'Looks good.');
    add('writer', 'The tests pass.');
    expect(await keepComment(thread, 'prod', 'one')).toBe('added');
    const own = comments.pop();
    add('person', own.body);
    comments.push(own);
    const before = comments.map(({ body }) => body);
    expect(await keepComment(thread, 'prod', 'two')).toBe('updated');
    expect(await keepComment(thread, 'prod', 'two\n')).toBe('kept');
    expect(comments.map(({ body }) => body)).toEqual([...before.slice(0, -1), expect.stringMatching(/-->\ntwo$/)]);
    expect(await keepComment(thread, 'staging', 'two')).toBe('added');
  });

  it('is refused with a token that may only read', async () => {
    const { url } = await commentServer(service);
    const thread = threadOfJob({ ...JOBS[service](url), COMMENT_TOKEN: 'reader' });
    await expect(keepComment(thread, '', 'one')).rejects.toMatchObject({ code: 'forbidden' });
  });
});
