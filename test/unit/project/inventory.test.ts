import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Secret, TemplateText } from '../../../lib/formats/source-values.js';
import { encryptVault } from '../../../lib/formats/vault.js';
import { type Host, loadInventory } from '../../../lib/project/inventory/index.js';
import { type Contents, faultOf, projectOf } from '../../support/projects.js';

function load(contents: Contents, sources = Object.keys(contents)) {
  const { project, warnings } = projectOf(contents, ['password']);
  return { inventory: loadInventory(project, sources, { evaluate: () => [], list: () => '' }), warnings };
}

const names = (members: Iterable<{ name: string }>) => [...members].map((member) => member.name);
const encrypted = (text: string) => encryptVault(Buffer.from(text), 'password', Buffer.from('salt'));

const HOSTS = 'loner\n[web]\nweb[1:3]\n[db]\ndb1\n[prod:children]\nweb\ndb\n';

describe('sources', () => {
  it.each([
    ['hosts', '# top\n[web]\n\nweb1 url="{{ a }}"'],
    ['hosts', 'web:\n  hosts:\n    web1:\n      url: "{{ a }}"'],
    ['hosts.json', '{"web": {\n"hosts": {\n"web1": {\n"url": "{{ a }}"}}}}'],
    ['hosts.toml', '[db.vars]\nurl = 1\n[web.hosts.web1]\nurl = "{{ a }}"'],
  ])('keeps the line of a variable in %s', (path, text) => {
    const source = `${path}:4`;
    const definition = load({ [path]: text })
      .inventory.host('web1')
      ?.variables.get('url');
    expect(definition).toEqual({ raw: new TemplateText('{{ a }}', source), source });
  });

  it('marks the values of an encrypted source, and quotes none in an error', () => {
    const { inventory } = load({ hosts: encrypted('web1 token=hunter2') });
    expect(inventory.host('web1')?.variables.get('token')?.raw).toStrictEqual(new Secret('hunter2'));
    expect(inventory.isReusable).toBe(false);
    const fault = faultOf(() => load({ hosts: encrypted('\nweb1 hunter2') }));
    expect(fault).toEqual({
      code: 'syntax',
      message: 'this secret file is not a valid inventory',
      source: 'hosts:2',
    });
  });

  it('warns of a host written straight under its group', () => {
    const { warnings } = load({ 'hosts.yml': 'web:\n  web1:' });
    expect(warnings).toMatchObject([{ message: "'web1' in the group 'web' is skipped", source: 'hosts.yml:2' }]);
  });

  it('keeps names such as __proto__', () => {
    const { inventory } = load({ 'hosts.toml': '[constructor.hosts.__proto__]\n__proto__ = 1' });
    expect(inventory.match('constructor')[0]?.variables.get('__proto__')?.raw).toBe(1n);
  });

  it.each([
    ['hosts', '[web]\nweb1 note', 'syntax', 2, 'name=value'],
    ['hosts', '[web]\n[wbe:vars]', 'syntax', 2, 'never declared'],
    ['hosts', '[web]\nweb[1:x]', 'syntax', 2, 'bad range'],
    ['hosts', '[a:children]\nb\n[b:children]\na', 'syntax', 4, 'inside itself'],
    ['hosts', 'web[0:999][0:999]', 'limit', 1, 'hosts in the ranges of one inventory file'],
    ['hosts', 'web[0:99999999999999999999]', 'limit', 1, 'hosts in the ranges of one inventory file'],
    ['hosts', 'web:\n\thosts:', 'syntax', 2, 'tab'],
    ['hosts', Buffer.from('\ufeff[web]', 'utf16le'), 'syntax', 1, 'UTF-16'],
    ['hosts.yml', 'web:\n  hosts:\n    - web1', 'type', 2, 'not a list'],
    ['hosts.yml', 'web:\n  hosts:\n    101:', 'type', 3, 'the int 101'],
    ['hosts.toml', '[web]\nhosts = ', 'syntax', 2, 'invalid TOML'],
    ['gcp.yml', '---\nplugin: google.cloud.gcp_compute', 'unsupported', 2, 'google.cloud.gcp_compute'],
    ['cloud.py', '#!/usr/bin/env python3\nimport json', 'unsupported', 1, 'inventory script'],
  ])('refuses %s with %j', (path, text, code, line, cause) => {
    const expected = { code, source: `${path}:${line}`, message: expect.stringContaining(cause) };
    expect(faultOf(() => load({ [path]: text }))).toMatchObject(expected);
  });

  it('suggests the source that was meant', () => {
    expect(faultOf(() => load({ hosts: '' }, ['host']))).toMatchObject({
      code: 'not-found',
      hint: "Did you mean 'hosts'?",
    });
  });
});

describe('changes', () => {
  it('gives hosts with the same groups the same array, weakest group first', () => {
    const { inventory } = load({ hosts: HOSTS });
    const [first, second] = inventory.match('web').map((host) => inventory.groupsOf(host));
    expect(names(first ?? [])).toEqual(['all', 'prod', 'web']);
    expect(first).toBe(second);
  });

  it('changes a copy without touching the original', () => {
    const { inventory } = load({ hosts: HOSTS });
    const before = inventory.groupMembers().entries();
    const copy = inventory.copy();
    expect(copy.groupMembers().entries()).toEqual(before);

    const group = copy.addGroup('new');
    copy.addToGroup(group, copy.host('loner') as Host);
    copy.addToGroup(group, copy.host('localhost') as Host);
    copy.addHost('fresh');
    copy.reconcile();
    expect(copy.version).toBeGreaterThan(inventory.version);
    expect(names(copy.match('ungrouped'))).toEqual(['fresh']);
    expect(names(copy.copy().match('new'))).toEqual(['loner', 'localhost']);
    expect(names(copy.match('all'))).not.toContain('localhost');
    expect(names(inventory.groupsOf(inventory.host('loner') as Host))).toEqual(['all', 'ungrouped']);
    expect(inventory.groupMembers().entries()).toEqual(before);
  });
});

describe('a term that matches nothing', () => {
  it('is told each time, with a suggestion', () => {
    const { inventory } = load({ hosts: HOSTS });
    const hints: unknown[] = [];
    for (const _ of [1, 2]) inventory.match(['db', 'prd'], (mismatch) => hints.push(mismatch.hint));
    expect(hints).toEqual(["Did you mean 'prod'?", "Did you mean 'prod'?"]);
  });

  it('is an error if ansible.cfg says so', () => {
    const { inventory } = load({ hosts: HOSTS, 'ansible.cfg': '[inventory]\nhost_pattern_mismatch = error' }, [
      'hosts',
    ]);
    expect(faultOf(() => inventory.match('prd'))?.code).toBe('not-found');
  });
});

describe('any input', () => {
  const texts = (pieces: string[]) =>
    fc
      .array(
        fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...pieces) }, fc.string({ maxLength: 2, unit: 'binary' })),
      )
      .map((parts) => parts.join(''));

  it.each(['hosts', 'hosts.toml'])('in %s gives an inventory or a located diagnostic', (path) => {
    const pieces = [
      'a',
      '1',
      '[',
      ']',
      '[a]\n',
      ':',
      ': ',
      ':vars]\n',
      ':children]\n',
      'hosts',
      '\n',
      '\n  ',
      ' ',
      '=',
      ' x=',
      '"',
      '{',
      '}',
      '.',
      '\\',
    ];
    const property = fc.property(texts(pieces), (text) => {
      expect(faultOf(() => load({ [path]: text })) ?? { source: path }).toHaveProperty('source');
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  it('as a pattern gives distinct hosts or a diagnostic', () => {
    const { inventory } = load({ hosts: HOSTS });
    const property = fc.property(
      texts(['web', 'all', '*', '?', '~', '!', '&', ',', ':', '[', ']', '-', '1', '(', '\\']),
      (pattern) => {
        faultOf(() => expect(inventory.match(pattern)).toHaveLength(new Set(inventory.match(pattern)).size));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});
