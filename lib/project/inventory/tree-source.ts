import { nested } from '../../diagnostics/budget.js';
import type { Source } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { sourceOfKey, writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { isTruthy } from '../../python/protocols.js';
import { toText, typeName } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { noteUnsafeTexts } from '../definitions.js';
import { splitPort } from './address.js';
import type { Group } from './members.js';
import type { SourceWriter } from './source-writer.js';

const SECTIONS = ['hosts', 'children', 'vars'];

interface Entry {
  readonly key: Value;
  readonly value: Value;
  readonly source: Source;
}

/** The groups of a YAML, JSON or TOML inventory, each with `hosts`, `children` and `vars`. */
export function readTreeSource(groups: Dict, writer: SourceWriter): void {
  for (const entry of entriesOf(groups, writer.sourceAt(1))) readGroup(entry, writer);
}

function entriesOf(mapping: Dict, fallback: Source): Entry[] {
  return mapping.entries().map(([key, value]) => ({ key, value, source: sourceOfKey(mapping, key) ?? fallback }));
}

function readGroup({ key, value, source }: Entry, writer: SourceWriter): Group | undefined {
  if (value !== null && !(value instanceof Dict)) {
    writer.warn(`'${toText(key)}' is skipped: a group is a dictionary, not a ${typeName(value)}`, source);
    return writer.inventory.groups.get(toText(key));
  }
  const group = locating(source, () => writer.inventory.addGroup(nameOf(key, 'group')));
  if (value) for (const section of entriesOf(value, source)) readSection(group, section, writer);
  return group;
}

function readSection(group: Group, section: Entry, writer: SourceWriter): void {
  const kind = toText(section.key);
  if (!SECTIONS.includes(kind)) {
    const hint = didYouMean(kind, SECTIONS) ?? 'A group holds only hosts, children and vars.';
    writer.warn(`'${kind}' in the group '${group.name}' is skipped`, section.source, hint);
    return;
  }
  for (const entry of sectionEntries(section, group)) {
    locating(entry.source, () => {
      if (kind === 'vars') writer.setOnGroup(group, toText(entry.key), entry.value, entry.source);
      else if (kind === 'hosts') readHosts(group, entry, writer);
      else nested(() => readChild(group, entry, writer));
    });
  }
  if (kind === 'vars' && section.value instanceof Dict) noteUnsafeTexts(group.variables, section.value);
}

/** One name may stand in place of a dictionary. */
function sectionEntries({ key, value, source }: Entry, group: Group): Entry[] {
  if (value instanceof Dict) return entriesOf(value, source);
  if (value === null) return [];
  const name = writtenText(value);
  if (name !== undefined) return [{ key: name, value: null, source }];
  throw new VarforgeError(
    'type',
    `'${toText(key)}' of '${group.name}' must be a dictionary, not a ${typeName(value)}`,
    {
      source,
      hint: 'Write each entry as `name:`, without a dash.',
    },
  );
}

function readChild(parent: Group, entry: Entry, writer: SourceWriter): void {
  const child = readGroup(entry, writer);
  if (!child) throw new VarforgeError('type', `the child group '${toText(entry.key)}' must be a dictionary`);
  writer.inventory.addChild(parent, child);
}

function readHosts(group: Group, { key, value, source }: Entry, writer: SourceWriter): void {
  const hosts = writer.addHosts(splitPort(nameOf(key, 'host')), group, source);
  if (!isTruthy(value)) return;
  if (!(value instanceof Dict)) {
    throw new VarforgeError('type', `the variables of '${toText(key)}' must be a dictionary, not a ${typeName(value)}`);
  }
  for (const variable of entriesOf(value, source)) {
    for (const host of hosts) writer.setOnHost(host, toText(variable.key), variable.value, variable.source);
  }
  for (const host of hosts) noteUnsafeTexts(host.variables, value);
}

function nameOf(key: Value, what: string): string {
  if (typeof key === 'string') return key;
  throw new VarforgeError('type', `YAML reads this ${what}'s name as the ${typeName(key)} ${toText(key)}`, {
    hint: 'Put it in quotes.',
  });
}
