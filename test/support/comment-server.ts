import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { onTestFinished } from 'vitest';

const ROUTES = {
  github: { list: '/repos/team/infra/issues/7/comments', edit: ['PATCH', '/repos/team/infra/issues/comments/:id'] },
  gitlab: { list: '/projects/3/merge_requests/7/notes', edit: ['PUT', '/projects/3/merge_requests/7/notes/:id'] },
};
const USERS = { writer: { id: 1, type: 'Bot' }, reader: { id: 2, type: 'Bot' }, person: { id: 3, type: 'User' } };

/** The comments of one pull request, until the test ends. The tokens are `writer` and `reader`. */
export async function commentServer(service: string) {
  const { list, edit } = ROUTES[service];
  const comments = [];
  let nextId = 1;
  const add = (name, body) =>
    comments.push({ id: nextId++, body, [service === 'github' ? 'user' : 'author']: USERS[name] });
  const tokenOf = ({ req }) => req.header('authorization').replace('Bearer ', '');
  const app = new Hono()
    .use((c, next) => (c.req.method === 'GET' || tokenOf(c) === 'writer' ? next() : c.json({}, 403)))
    // GitHub refuses this to a workflow's token.
    .get('/user', (c) => (service === 'github' ? c.json({}, 403) : c.json(USERS[tokenOf(c)])))
    .get(list, (c) => {
      const [page, size] = [Number(c.req.query('page')), Number(c.req.query('per_page'))];
      return c.json(comments.slice((page - 1) * size, page * size));
    })
    .post(list, async (c) => c.json({ id: add('writer', (await c.req.json()).body) }, 201))
    .on(...edit, async (c) => {
      const comment = comments.find(({ id }) => id === Number(c.req.param('id')));
      return c.json(Object.assign(comment, await c.req.json()));
    });
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, comments, add };
}
