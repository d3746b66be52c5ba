import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { finalize, revealed } from '../../eval/finalize.js';
import { parseBoolean } from '../../formats/boolean.js';
import { OMIT } from '../../formats/omit.js';
import { Dict } from '../../python/dict.js';
import { parseLiteral } from '../../python/literal.js';
import { contains, isTruthy } from '../../python/protocols.js';
import { toRepr, toText, typeName } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { checkOptions, type LocalAction } from './action.js';

type Conversion = (value: Value) => Value | undefined;

function numberOf(value: Value): number | undefined {
  const number =
    typeof value === 'object' || (typeof value === 'string' && value.trim() === '') ? Number.NaN : Number(value);
  return Number.isNaN(number) ? undefined : number;
}

function dictOf(value: Value): Value | undefined {
  if (typeof value !== 'string') return value instanceof Dict ? value : undefined;
  if (value.startsWith('{'))
    return [parseLiteral(value.replace(/\b(?:true|false|null)\b/g, 'None'))].find((parsed) => parsed instanceof Dict);
  const pairs = value
    .split(/[, ]+/)
    .filter(Boolean)
    .map((pair) => /^([^=]*)=(.*)$/s.exec(pair));
  return pairs.length > 0 && pairs.every((pair) => pair !== null)
    ? new Dict(pairs.map(([, key = '', text = '']) => [key, text]))
    : undefined;
}

const text: Conversion = (value) => (value === null ? '' : toText(value));
const json: Conversion = (value) =>
  typeof value === 'string' || typeof value === 'object' ? (value ?? undefined) : undefined;
const size: Conversion = (value) => (/^\s*\d*\.?\d+\s*[A-Za-z]*\s*$/.test(toText(value)) ? value : undefined);

/** Each gives `undefined` where Ansible cannot convert the value. */
const TYPES = new Map<string, Conversion>([
  ['str', text],
  ['path', text],
  ['raw', (value) => value],
  ['bool', parseBoolean],
  ['int', (value) => (Number.isInteger(numberOf(value)) ? BigInt(numberOf(value) as number) : undefined)],
  ['float', numberOf],
  [
    'list',
    (value) => (Array.isArray(value) ? value : typeof value === 'object' ? undefined : toText(value).split(',')),
  ],
  ['dict', dictOf],
  ['json', json],
  ['jsonarg', json],
  ['bytes', size],
  ['bits', size],
]);

function listOf(spec: Dict, key: string): Value[] {
  const value = spec.get(key);
  return Array.isArray(value) ? value : [];
}

/** Gathers every way in which values do not fit their specification. */
class Validation {
  readonly complaints: string[] = [];

  options(specs: Dict, given: Dict, prefix = ''): void {
    const entries = specs.entries().map(([name, spec]) => [name, spec instanceof Dict ? spec : new Dict()] as const);
    const allowed = entries.flatMap(([name, spec]) => [name, ...listOf(spec, 'aliases')]);
    for (const key of given.keys())
      if (!allowed.includes(key)) this.complaints.push(`'${prefix}${toText(key)}' is not an option`);
    for (const [name, spec] of entries) {
      const key = [...listOf(spec, 'aliases'), name].find((spelling) => given.has(spelling));
      const [value, fallback] = [key === undefined ? undefined : given.get(key), spec.get('default') ?? null];
      const isRequired = isTruthy(spec.get('required') ?? false);
      if (value === undefined && isRequired) this.complaints.push(`'${prefix}${toText(name)}' is required`);
      else if (value === null ? isRequired || fallback !== null : (value ?? fallback) !== null) {
        this.#option(prefix + toText(name), spec, value === undefined ? fallback : value);
      }
    }
  }

  #converted(name: string, type: Value, value: Value): Value | undefined {
    const converted = TYPES.get(toText(type))?.(value);
    if (converted === undefined)
      this.complaints.push(`'${name}' is a ${typeName(value)} that cannot be read as ${toText(type)}`);
    return converted;
  }

  #option(name: string, spec: Dict, given: Value): void {
    const value = this.#converted(name, spec.get('type') ?? 'str', given);
    if (value === undefined) return;
    const elements = spec.get('elements') ?? null;
    const members = Array.isArray(value)
      ? value.map((member) => (elements === null ? member : this.#converted(name, elements, member)))
      : [value];
    const [choices, options] = [listOf(spec, 'choices'), spec.get('options')];
    for (const member of members) {
      if (member === undefined) continue;
      if (choices.length > 0 && !isChoice(member, choices)) {
        this.complaints.push(`'${name}' must be one of ${choices.map(toText).join(', ')}, not ${toRepr(member)}`);
      }
      if (!(options instanceof Dict && member instanceof Dict)) continue;
      nested(() => this.options(options, member, `${name}.`));
      this.#relations(name, spec, member);
    }
  }

  #relations(name: string, spec: Dict, given: Dict): void {
    const count = (names: Value): number => [names].flat().filter((key) => given.has(key)).length;
    const check = (rule: string, isBroken: (names: Value[]) => boolean): void => {
      const broken = listOf(spec, rule).find((names) => isBroken([names].flat()));
      if (broken !== undefined) this.complaints.push(`'${name}' breaks ${rule}: ${toRepr(broken)}`);
    };
    check('mutually_exclusive', (names) => count(names) > 1);
    check('required_one_of', (names) => count(names) === 0);
    check('required_together', (names) => count(names) > 0 && count(names) < names.length);
    check('required_if', ([key = null, value = null, names = [], isAny = false]) => {
      return given.get(key) === value && count(names) < (isTruthy(isAny) ? 1 : [names].flat().length);
    });
  }
}

/** YAML reads a choice such as `yes` as a boolean, which the type `str` turns into `True`. */
function isChoice(value: Value, choices: Value[]): boolean {
  const truth = value === 'True' || value === 'False' ? value === 'True' : undefined;
  return (
    contains(choices, value) ||
    (truth !== undefined && choices.filter((choice) => parseBoolean(choice) === truth).length === 1)
  );
}

export const validateArgumentSpec: LocalAction = {
  perform({ args: { values }, draft }) {
    checkOptions('validate_argument_spec', values, ['argument_spec', 'provided_arguments', 'validate_args_context']);
    const [specs, provided = new Dict()] = ['argument_spec', 'provided_arguments']
      .map((name) => values.get(name))
      .map((value) => value && revealed(value));
    if (!(specs instanceof Dict && provided instanceof Dict)) {
      throw new VarforgeError('type', "'argument_spec' and 'provided_arguments' must be dictionaries");
    }
    const given = new Dict();
    for (const name of specs.keys()) {
      const slot = draft.scope.slot(toText(name));
      const value = slot === undefined ? OMIT : revealed(finalize(slot));
      if (value !== OMIT) given.set(name, value);
    }
    const validation = new Validation();
    validation.options(specs, given.update(provided));
    const { complaints } = validation;
    if (complaints.length === 0)
      return { result: Dict.of({ changed: false, msg: 'The arg spec validation passed' }), shown: new Dict() };
    const failure = new VarforgeError(
      'failed',
      `the arguments do not fit their specification: ${complaints.join('; ')}`,
    );
    const msg = `Validation of arguments failed:\n${complaints.join('\n')}`;
    return { result: Dict.of({ failed: true, msg, argument_errors: complaints }), failure, shown: new Dict() };
  },
};
