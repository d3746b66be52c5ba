import { describe, expect, it } from 'vitest';
import { ask } from '../support/ask.js';

const FILES = { hosts: 'a\n', 'group_vars/all.yml': 'names: [a, b, a]\nfaulty: [a, "{{ nope }}"]\n' };

describe('count() on a list that Ansible may not have read', () => {
  it.each(['names', 'faulty', "'a,b'.split(',')", '(names | sort)'])('is unsupported for %s', async (list) => {
    const { hosts } = await ask(FILES, { op: 'render', templates: [`{{ ${list}.count('a') }}`] });
    expect(hosts.a[0].error).toMatchObject({ code: 'unsupported', hint: expect.stringContaining('select') });
  });
});

it.each([
  ['omit as a key', '{{ {omit: 1} }}'],
  ['a filter section after extends', "{{ lookup('template', 'child.j2') }}"],
])('says that %s is unsupported', async (_, template) => {
  const files = {
    hosts: 'a\n',
    'base.j2': 'base',
    'child.j2': "{% extends 'base.j2' %}{% filter upper %}x{% endfilter %}",
  };
  const { hosts } = await ask(files, { op: 'render', templates: [template] });
  expect(hosts.a[0].error.code).toBe('unsupported');
});
