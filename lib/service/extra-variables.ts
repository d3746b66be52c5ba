import { nested } from '../diagnostics/budget.js';
import type { Source } from '../diagnostics/diagnostic.js';
import { RequestText } from '../eval/evaluation.js';
import { Secret, TemplateText, trustText, VaultText } from '../formats/source-values.js';
import { amended, type Definitions, define, overlaid } from '../project/definitions.js';
import type { Project } from '../project/project.js';
import { Dict } from '../python/dict.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';

export function requestText(text: string, source?: Source): Value {
  return trustText(text) === text ? text : new RequestText(text, source);
}

function mapLeaves(value: Value, change: (leaf: Value) => Value | undefined): Value {
  const changed = change(value);
  if (changed !== undefined) return changed;
  if (value instanceof Secret) return new Secret(mapLeaves(value.value, change));
  if (Array.isArray(value)) return nested(() => value.map((member) => mapLeaves(member, change)));
  if (!(value instanceof Dict)) return value;
  return nested(() => new Dict(value.entries().map(([key, member]) => [key, mapLeaves(member, change)])));
}

/** JSON has no tags, so Ansible spells `!vault` and `!unsafe` as objects of one key. */
function fromJson(value: Value): Value | undefined {
  if (typeof value === 'string') return requestText(value);
  if (!(value instanceof Dict) || value.size !== 1) return undefined;
  const [envelope, unsafe] = [value.get('__ansible_vault'), value.get('__ansible_unsafe')];
  return typeof envelope === 'string' ? new VaultText(envelope) : typeof unsafe === 'string' ? unsafe : undefined;
}

function fromFile(value: Value): Value | undefined {
  return value instanceof TemplateText ? new RequestText(value.text, value.source) : undefined;
}

/** A value from a file in the request, whose templates are the request's own. */
export function fromRequestFile(raw: Value): Value {
  return mapLeaves(raw, fromFile);
}

/** The request's `extraVarsFiles` in order, and its `extraVars` over them. */
export function extraVariablesOf(
  files: readonly { name: string; text: string }[],
  given: Dict,
  project: Project,
): Definitions {
  const fromFiles = files.map(({ name, text }) =>
    amended(project.readVariables(name, text), (definition) => ({
      ...definition,
      raw: fromRequestFile(definition.raw),
      isConstant: undefined,
    })),
  );
  const definitions = overlaid(fromFiles);
  for (const [name, value] of given.entries()) define(definitions, toText(name), mapLeaves(value, fromJson));
  return definitions;
}
