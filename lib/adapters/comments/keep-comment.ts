import { createHash } from 'node:crypto';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Thread } from './threads.js';

const PAGE_SIZE = 100;
const TIMEOUT_MILLISECONDS = 30_000;

interface User {
  readonly id: number;
  readonly type?: string;
}

/** GitHub calls the writer `user`, and GitLab `author`. */
interface Comment {
  readonly id: number;
  readonly body: string;
  readonly user?: User;
  readonly author?: User;
}

async function call<T>({ headers }: Thread, method: string, url: string, body?: string): Promise<T> {
  const response = await fetch(url, {
    method,
    headers: { ...headers, 'content-type': 'application/json', 'user-agent': 'varforge' },
    body: body && JSON.stringify({ body }),
    signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
  }).catch((error: Error) => {
    throw new VarforgeError('unavailable', `could not reach ${new URL(url).host}: ${error.message}`);
  });
  if (response.ok) return (await response.json()) as T;
  const code = [401, 403, 404].includes(response.status) ? 'forbidden' : 'unavailable';
  throw new VarforgeError(code, `${method} ${new URL(url).pathname} was answered with status ${response.status}`);
}

/** A workflow's own token belongs to no user, and writes as a bot. */
async function ownership(thread: Thread): Promise<(comment: Comment) => boolean> {
  const me = await call<User>(thread, 'GET', thread.userUrl).catch((error: unknown) => {
    if (!(error instanceof VarforgeError && error.code === 'forbidden')) throw error;
  });
  return ({ user, author = user }) => (me ? author?.id === me.id : author?.type === 'Bot');
}

async function findOwn(thread: Thread, marker: string): Promise<Comment | undefined> {
  const isOwn = await ownership(thread);
  for (let page = 1; ; page++) {
    const comments = await call<Comment[]>(thread, 'GET', `${thread.url}?per_page=${PAGE_SIZE}&page=${page}`);
    const own = comments.find((comment) => comment.body.startsWith(marker) && isOwn(comment));
    // GitLab drops what the token may not see after it has cut the page, so only an empty one is the last.
    if (own || comments.length === 0) return own;
  }
}

/**
 * Puts `text` in the one comment that is ours, which is made if there is none.
 * @param key Keeps apart the comments of several jobs on one thread.
 */
export async function keepComment(thread: Thread, key: string, text: string): Promise<'added' | 'updated' | 'kept'> {
  const marker = `<!-- varforge ${createHash('sha256').update(key).digest('hex').slice(0, 12)} -->`;
  const body = `${marker}\n${text.trim()}`;
  const own = await findOwn(thread, marker);
  if (own?.body === body) return 'kept';
  await (own ? call(thread, thread.editMethod, thread.editUrl(own.id), body) : call(thread, 'POST', thread.url, body));
  return own ? 'updated' : 'added';
}
