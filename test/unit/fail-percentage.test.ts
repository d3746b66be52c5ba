import { expect, it } from 'vitest';
import { ask } from '../support/ask.js';

async function planOf(tasks) {
  const site = `- {hosts: all, gather_facts: false, max_fail_percentage: 40, tasks: [${tasks}]}`;
  const { payloads, warnings } = await ask(
    { hosts: 'h1\nh2\n', 'site.yml': site },
    { op: 'plan', playbook: 'site.yml' },
  );
  return { course: payloads.map(({ host, action, status }) => `${host} ${action} ${status}`), warnings };
}

it('counts a missing include towards max_fail_percentage', async () => {
  const { course } = await planOf(`{include_tasks: missing.yml, when: "inventory_hostname == 'h1'"}, {ping: }`);
  expect(course.filter((line) => !line.endsWith('skipped'))).toEqual(['h1 include_tasks failed']);
});

it('does not promise a rescue once max_fail_percentage is passed', async () => {
  const { course, warnings } = await planOf('{block: [{fail: , run_once: true}], rescue: [{ping: }]}');
  expect(course).toEqual(['h1 fail failed', 'h1 ping deferred']);
  expect(warnings).toMatchObject([{ code: 'unsupported', message: expect.stringContaining('max_fail_percentage') }]);
});
