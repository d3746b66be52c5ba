import type * as z from 'zod/mini';
import { type Source, sourceAt } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { LocatedDict, VaultText, writtenText } from '../../formats/source-values.js';
import { decodeText } from '../../formats/text-file.js';
import { loadData } from '../../formats/yaml/index.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { type Written, written, writtenList } from '../playbook/shapes.js';
import type { Project } from '../project.js';
import { PLATFORMS, type Platform } from './platforms.js';
import { settingsSchema } from './settings-schema.js';

export const SETTINGS_FILE = 'varforge.yml';

export type Severity = 'error' | 'warning' | 'off';

export interface WrittenName {
  readonly name: string;
  readonly source: Source | undefined;
}

export interface TargetEntry {
  readonly playbooks: readonly WrittenName[];
  readonly inventory: readonly WrittenName[];
  readonly limit: string | undefined;
  readonly extraVars: Written | undefined;
  readonly extraVarsFiles: readonly WrittenName[];
}

export interface Assumption {
  readonly hosts: WrittenName;
  readonly facts: Dict;
}

/** What varforge.yml says. A project without the file has empty settings. */
export interface ReviewSettings {
  readonly targets: readonly TargetEntry[];
  readonly exclude: readonly WrittenName[];
  readonly severities: ReadonlyMap<string, Severity>;
  readonly assumptions: readonly Assumption[];
}

/** Only trusted YAML keeps its lines, but nothing in this file is a template yet. Dictionaries change in place. */
function asText(value: Value): Value {
  if (value instanceof VaultText)
    throw new VarforgeError('syntax', 'a vault value belongs in a file under extra_vars_files', {
      source: value.source,
    });
  if (Array.isArray(value)) return value.map(asText);
  if (value instanceof Dict) for (const [key, member] of value.entries()) value.set(key, asText(member));
  return writtenText(value) ?? value;
}

/** A key without a value counts as not written, as in a playbook. */
function toPlain(value: Value): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map(toPlain);
  if (!(value instanceof Dict)) return value;
  return Object.fromEntries(value.entries().map(([key, member]) => [toText(key), toPlain(member) ?? undefined]));
}

/** The line of the innermost key or entry on the path. */
function sourceOfPath(data: Value, path: readonly PropertyKey[]): Source {
  let [value, source]: [Value | undefined, Source] = [data, sourceAt(SETTINGS_FILE, 1)];
  for (const key of path) {
    if (value instanceof LocatedDict) [value, source] = [value.get(String(key)), value.sourceOf(String(key))];
    else value = Array.isArray(value) ? value[Number(key)] : undefined;
    if (value instanceof LocatedDict && typeof key === 'number') source = value.source;
  }
  return source;
}

function keysAt(path: readonly PropertyKey[]): string[] {
  const schema = settingsSchema();
  const { targets, assume, severity } = schema.shape;
  const owners = {
    targets: targets.def.innerType.def.element,
    assume: assume.def.innerType.def.element,
    severity: severity.def.innerType,
  };
  return Object.keys((owners[path[0] as keyof typeof owners] ?? schema).shape);
}

const SHAPES: Readonly<Record<string, string>> = { array: 'a list', string: 'text' };

function mistakeOf(issue: z.core.$ZodIssue, data: Value): VarforgeError {
  const { path } = issue;
  const key = path.findLast((part) => typeof part === 'string');
  const what = key === undefined ? 'the file' : typeof path.at(-1) === 'number' ? `each of '${key}'` : `'${key}'`;
  const mistake = (message: string, at = path, hint?: string): VarforgeError =>
    new VarforgeError('syntax', message, { source: sourceOfPath(data, at), hint });
  switch (issue.code) {
    case 'unrecognized_keys': {
      const [name = '', known] = [issue.keys[0], keysAt(path)];
      const hint = didYouMean(name, known) ?? `Use one of ${known.join(', ')}.`;
      return mistake(`'${name}' has no meaning here`, [...path, name], hint);
    }
    case 'invalid_value':
      return mistake(`${what} must be one of ${issue.values.filter((value) => value !== false).join(', ')}`);
    case 'invalid_type':
      return mistake(
        `${what} must be ${issue.input === undefined ? 'given' : (SHAPES[issue.expected] ?? 'a dictionary')}`,
      );
    default:
      return mistake(`${what} must be text or a list of texts`);
  }
}

function readChecked(files: ProjectFiles, path: string): Dict {
  const onDuplicateKey = (key: string, source: Source): never => {
    throw new VarforgeError('syntax', `'${key}' is given twice`, { source });
  };
  const text = decodeText(files.read(path), SETTINGS_FILE);
  const data = asText(loadData(text, { path: SETTINGS_FILE, trusted: true, onDuplicateKey }) ?? new Dict());
  const { error } = settingsSchema().safeParse(toPlain(data), { reportInput: true });
  if (!error) return data as Dict;
  // A misspelt key also leaves a required one missing, and the misspelling is the better news.
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  throw mistakeOf(issue as z.core.$ZodIssue, data);
}

function namesIn(mapping: Dict, key: string): WrittenName[] {
  return writtenList(mapping, key).map(({ value, source }) => ({ name: value as string, source }));
}

function targetOf(entry: Dict): TargetEntry {
  return {
    playbooks: namesIn(entry, 'playbooks'),
    inventory: namesIn(entry, 'inventory'),
    limit: namesIn(entry, 'limit')[0]?.name,
    extraVars: written(entry, 'extra_vars'),
    extraVarsFiles: namesIn(entry, 'extra_vars_files'),
  };
}

function assumptionOf(entry: Dict): Assumption {
  const facts = Dict.of(PLATFORMS[entry.get('platform') as Platform] ?? {});
  for (const [key, value] of ((entry.get('facts') ?? new Dict()) as Dict).entries())
    facts.set(toText(key).replace(/^(?!ansible_|facter_|ohai_)/, 'ansible_'), value);
  return { hosts: namesIn(entry, 'hosts')[0] as WrittenName, facts };
}

export function reviewSettings(project: Project): ReviewSettings {
  const { files } = project;
  return project.keep(SETTINGS_FILE, () => {
    const path = project.resolve(SETTINGS_FILE);
    if (!files.kind(path) && files.kind(project.resolve('varforge.yaml')))
      throw new VarforgeError('syntax', `this file must be named ${SETTINGS_FILE}`, { source: 'varforge.yaml:1' });
    const data = files.kind(path) === 'file' ? readChecked(files, path) : new Dict();
    const entries = (key: string): Dict[] => writtenList(data, key).map(({ value }) => value as Dict);
    const severities = entries('severity')
      .flatMap((table) => table.entries())
      .filter(([, severity]) => severity !== null);
    return {
      targets: entries('targets').map(targetOf),
      exclude: namesIn(data, 'exclude'),
      severities: new Map(severities.map(([code, severity]) => [toText(code), (severity || 'off') as Severity])),
      assumptions: entries('assume').map(assumptionOf),
    };
  });
}
