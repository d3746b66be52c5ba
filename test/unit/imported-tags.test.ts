import { expect, it } from 'vitest';
import { ask } from '../support/ask.js';

// ansible-core crashes on it, so this cannot be a recorded case.
it("refuses an imported play whose variable 'tags' is a dictionary, at that line", async () => {
  const files = {
    hosts: 'h1\n',
    'site.yml': '- import_playbook: play.yml\n',
    'play.yml': '- hosts: all\n  vars:\n    tags: {Name: web}\n',
  };
  const { error } = await ask(files, { op: 'plan', inventory: ['hosts'], playbook: 'site.yml' });
  expect(error).toMatchObject({ code: 'syntax', source: 'play.yml:3' });
});
