import { expect, it, vi } from 'vitest';
import { ask } from '../support/ask.js';
import { playOf } from '../support/plays.js';

vi.mock('../../lib/tasks/controller-writes.js', () => ({
  controllerWriteOf(action) {
    if (action === 'command') throw new TypeError('a bug');
  },
}));

it('names the innermost task at which Varforge itself failed', async () => {
  const files = { hosts: 'web1\n', 'site.yml': playOf('include_tasks: t.yml'), 't.yml': '- ping:\n- command: a\n' };
  const { error } = await ask(files, { op: 'plan', playbook: 'site.yml' });
  expect(error).toMatchObject({ code: 'internal', source: 't.yml:2' });
});
