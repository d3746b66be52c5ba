import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type LocatedDict, TemplateText, VaultText } from '../../../lib/formats/source-values.js';
import { decodeText } from '../../../lib/formats/text-file.js';
import { loadData, loadYaml, loadYamlDocuments } from '../../../lib/formats/yaml/index.js';
import { toRepr } from '../../../lib/python/text.js';
import { faultOf } from '../../support/projects.js';

const TRUSTED = { path: 'vars.yml', trusted: true };
const UNTRUSTED = { path: 'text', trusted: false };

describe('values', () => {
  it.each([
    [
      '[y, Yes, oFF, ~, 1e3, 1.0e+3, 08, 010, 1:30, .5, .]',
      "['y', True, 'oFF', None, '1e3', 1000.0, '08', 8, 90, 0.5, '.']",
    ],
    ['{1: a, "1": b, on: c, =: d}', "{1: 'c', '1': 'b', '=': 'd'}"],
    ['a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}', "{'a': {'x': 1, 'y': 2}, 'b': {'x': 1, 'y': 3}}"],
    ['a:\n  b: [1,\n2]\n  c: "x\ny"#note', "{'a': {'b': [1, 2], 'c': 'x y'}}"],
    ['- !!set {a}\n- !!omap [a: 1]\n- !!binary aGk=\n- ! 12', "[{'a'}, [('a', 1)], b'hi', 12]"],
    ['a: |\n  one\n  two', "{'a': 'one\\ntwo'}"],
    ['a: >+\n  one\n  two\n\n   three\n\n', "{'a': 'one two\\n\\n three\\n\\n'}"],
    ['\ufeffa: |\r\n  one\r\nb: 2\r', "{'a': 'one\\n', 'b': 2}"],
    ['# nothing', 'None'],
  ])('reads %j', (text, expected) => {
    expect(toRepr(loadYaml(text, UNTRUSTED))).toBe(expected);
  });

  it('reads every document of a stream', () => {
    expect(loadYamlDocuments('1\n---\n---\nb', UNTRUSTED)).toEqual([1n, null, 'b']);
  });

  it('prefers JSON for a data file', () => {
    expect(loadData('[1e3]', TRUSTED)).toEqual([1000]);
    expect(loadData('[1e3,]', TRUSTED)).toEqual(['1e3']);
  });
});

describe('trust', () => {
  it.each([
    ['YAML', '# top\nplain: a\ntemplate: "{{ a }}"\nunsafe: !unsafe ["{{ a }}"]\nvault: !vault x'],
    [
      'JSON',
      '{\n"plain": "a",\n"template": "{{ a }}",\n"unsafe": [{"__ansible_unsafe": "{{ a }}"}],\n"vault": {"__ansible_vault": "x"}}',
    ],
  ])('marks templates and vault values in %s with their lines', (_, text) => {
    const data = loadData(text, TRUSTED) as LocatedDict;
    expect(data.values()).toStrictEqual([
      'a',
      new TemplateText('{{ a }}', 'vars.yml:3'),
      ['{{ a }}'],
      new VaultText('x', 'vars.yml:5'),
    ]);
    expect(data.sourceOf('unsafe')).toBe('vars.yml:4');
  });

  it('places a mapping at its first key', () => {
    const tasks = loadYaml('-\n  name: one\n- name: two', TRUSTED) as LocatedDict[];
    expect(tasks.map((task) => task.source)).toEqual(['vars.yml:2', 'vars.yml:3']);
  });

  it('makes no template or vault value of untrusted text', () => {
    expect(loadYaml('"{{ a }}"', UNTRUSTED)).toBe('{{ a }}');
    expect(faultOf(() => loadYaml('!vault x', UNTRUSTED))?.message).toContain('!vault');
  });

  it('tells of a repeated key, but not of one that overrides a merged key', () => {
    const heard: string[] = [];
    loadYaml('a: 1\n<<: {b: 1}\nb: 2\na: 2', { ...TRUSTED, onDuplicateKey: (key, source) => heard.push(key, source) });
    expect(heard).toEqual(['a', 'vars.yml:4']);
  });
});

describe('faults', () => {
  it.each([
    ['a: 1\nb: {{ c }}', 2, 'needs quotes'],
    ['a: 1\nb: {{ c }}/d', 2, 'needs quotes'],
    ['a:\n\t- b', 2, 'tab'],
    ['a: 1\n\t\nb: 2', 2, 'tab'],
    ['a: |\n  \tb', 1, 'tab'],
    ['a: 1\nb: c\x1b', 2, 'U+001B'],
    ['a\0:\0', 1, 'UTF-16'],
    ['a: 1\n---\nb: 2', 2, 'second document'],
    ['a: &x 1\nb: &x 2', 2, 'twice'],
    ['a: &x [*x]', 1, 'its own anchor'],
    ['a: *x', 1, 'no anchor'],
    ['a: !Ref b', 1, '!Ref'],
    ['a: 2023-02-30', 1, 'no date'],
    ['<<: 1', 1, 'merges only'],
    [': 1', 1, 'key is missing'],
    ['%a: 1', 1, 'directive'],
  ])('refuses %j', (text, line, cause) => {
    const expected = { code: 'syntax', source: `vars.yml:${line}`, message: expect.stringContaining(cause) };
    expect(faultOf(() => loadData(text, TRUSTED))).toMatchObject(expected);
  });

  it('refuses Latin-1 in a value, and lets it pass in a comment', () => {
    const decode = (text: string) => decodeText(Buffer.from(text, 'latin1'), 'vars.yml');
    expect(faultOf(() => decode('# é\na: é'))).toMatchObject({ code: 'syntax', source: 'vars.yml:2' });
    expect(decode('# é\na: e')).toContain('a: e');
  });

  it.each([
    [
      'aliases that multiply',
      Array.from({ length: 40 }, (_, n) => `k${n}: &a${n} [${n ? `*a${n - 1}, *a${n - 1}` : 1}]`).join('\n'),
    ],
    ['deep flow nesting', `a: ${'['.repeat(100_000)}`],
    ['deep block nesting', '- '.repeat(100_000)],
    [
      'deep nesting through aliases',
      Array.from({ length: 300 }, (_, n) => `k${n}: &a${n} [${n ? `*a${n - 1}` : 1}]`).join('\n'),
    ],
    ['a huge integer', `a: ${'9'.repeat(100_000)}`],
  ])('stops at %s', (_, text) => {
    expect(faultOf(() => loadData(text, TRUSTED))?.code).toBe('limit');
  });

  it('gives a value or a located diagnostic for any text', () => {
    const pieces = [
      'a',
      '1',
      ': ',
      '- ',
      '? ',
      '\n',
      '\n  ',
      '\t',
      '[',
      ']',
      '{',
      '}',
      ',',
      '"',
      "'",
      '|',
      '>',
      '&x ',
      '*x',
      '<<: ',
      '!!set ',
      '!!omap ',
      '!!int ',
      '!vault ',
      '\\',
      '#',
      '---\n',
    ];
    const texts = fc.array(
      fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(...pieces), fc.string({ maxLength: 2, unit: 'binary' })),
    );
    const property = fc.property(texts, (parts) => {
      expect(faultOf(() => loadData(parts.join(''), TRUSTED)) ?? { source: 'vars.yml:1' }).toHaveProperty('source');
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

it.each(['{a: ?b}', '{a:?}', '[?]'])('refuses %s, which libyaml does not read as it looks', (text) => {
  expect(() => loadYaml(text, { path: 'a.yml', trusted: true })).toThrow(/needs quotes/);
});
