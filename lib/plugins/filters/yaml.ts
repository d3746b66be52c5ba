import { VarforgeError } from '../../diagnostics/errors.js';
import { loadYaml, loadYamlDocuments, type YamlOptions } from '../../formats/yaml/index.js';
import { type DumpYamlOptions, dumpYaml } from '../../formats/yaml-dump/index.js';
import { valueError } from '../../python/errors.js';
import { flag, float, iterable, text } from '../../python/parameter-types.js';
import { type Arguments, anything, optional, rest } from '../../python/parameters.js';
import { isTruthy } from '../../python/protocols.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { type AnsiblePlugin, defineFilter } from '../define.js';

const STYLES = ['', "'", '"', '|', '>'] as const;
const LINE_BREAKS = ['\n', '\r', '\r\n'];

const DUMP_OPTIONS = {
  width: optional(float()),
  sort_keys: flag({ default: true }),
  default_style: anything({ default: null }),
  explicit_start: flag({ default: false }),
  explicit_end: flag({ default: false }),
  canonical: flag({ default: false }),
  line_break: anything({ default: null }),
  encoding: optional(text()),
  version: optional(iterable()),
};

function readVersion(numbers: readonly Value[]): string {
  const version = numbers.map(toText).join('.');
  if (version === '1.1' || version === '1.2') return version;
  throw valueError("'version' must be (1, 1) or (1, 2)");
}

type DumpArguments = Arguments<typeof DUMP_OPTIONS> & { indent: number | undefined; default_flow_style: Value };

function dumpOptions(given: DumpArguments, context: PluginContext): DumpYamlOptions {
  const { indent, default_flow_style: flow } = given;
  return {
    mayBeInlineVault: (text) => context.mayBeInlineVault(text),
    indent: indent && Math.trunc(indent),
    width: given.width && Math.trunc(given.width),
    flow: flow === null ? undefined : isTruthy(flow),
    sortKeys: given.sort_keys,
    style: STYLES.find((style) => style === given.default_style) ?? '',
    explicitStart: given.explicit_start,
    explicitEnd: given.explicit_end,
    canonical: given.canonical,
    lineBreak: LINE_BREAKS.find((lineBreak) => lineBreak === given.line_break),
    version: given.version && readVersion(given.version),
  };
}

/** A fault's position is in the filter's input, which is no file, so it moves into the message. */
function parse(load: (text: string, options: YamlOptions) => Value, document: string): Value {
  try {
    return load(document, { path: 'line', trusted: false });
  } catch (error) {
    if (!(error instanceof VarforgeError) || error.code !== 'syntax') throw error;
    const message = `the text is not valid YAML at ${error.source?.replace(':', ' ')}: ${error.message}`;
    throw valueError(message).with({ hint: error.hint });
  }
}

export const YAML_FILTERS: readonly AnsiblePlugin[] = [
  defineFilter({
    name: 'to_yaml',
    summary: 'Writes a value as YAML, with sorted keys and the innermost collections on one line.',
    params: {
      a: anything(),
      ignored: rest(),
      indent: optional(float()),
      default_flow_style: anything({ default: null }),
      ...DUMP_OPTIONS,
    },
    run: (given, context) => dumpYaml(given.a, dumpOptions(given, context)),
  }),
  defineFilter({
    name: 'to_nice_yaml',
    summary: 'Writes a value as YAML, with sorted keys and one member to a line.',
    params: {
      a: anything(),
      indent: { ...optional(float()), fallback: { value: 4, shown: 4n } },
      ignored: rest(),
      default_flow_style: anything({ default: false }),
      ...DUMP_OPTIONS,
    },
    run: (given, context) => dumpYaml(given.a, dumpOptions(given, context)),
  }),
  defineFilter({
    name: 'from_yaml',
    summary: 'Reads one YAML document as plain data; a value that is not text passes through.',
    params: { data: anything() },
    run: ({ data }) => (typeof data === 'string' ? parse(loadYaml, data) : data),
  }),
  defineFilter({
    name: 'from_yaml_all',
    summary: 'Reads a stream of YAML documents into a list.',
    params: { data: anything() },
    run: ({ data }) => (typeof data === 'string' ? parse(loadYamlDocuments, data) : (data ?? [])),
  }),
];
