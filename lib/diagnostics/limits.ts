import { VarforgeError } from './errors.js';

const MEBIBYTE = 1024 * 1024;

/** Every limit, with its default. Errors, settings and the docs all read this table. */
export const LIMITS = {
  fileBytes: { initial: 16 * MEBIBYTE, what: 'bytes in one file that is read' },
  projectBytes: { initial: 256 * MEBIBYTE, what: 'bytes in a project from S3 or git, unpacked' },
  projectFiles: { initial: 200_000, what: 'files in a project from S3 or git' },
  nesting: { initial: 200, what: 'levels of nesting in data, expressions, variables or macros' },
  yamlAliasNodes: { initial: 1_000_000, what: 'values that the aliases of one YAML file expand to' },
  rangeHosts: { initial: 300_000, what: 'hosts in the ranges of one inventory file' },
  includeDepth: { initial: 100, what: 'levels of included tasks, roles or playbooks' },
  playbookTasks: { initial: 300_000, what: 'tasks and plays in one playbook or include, with all that it imports' },
  hostTasks: { initial: 200_000, what: 'tasks and loop items for one host' },
  steps: { initial: 5_000_000, what: 'steps in evaluating one variable, template or task' },
  requestSeconds: { initial: 600, what: 'seconds of work on one request' },
  textLength: { initial: 16 * MEBIBYTE, what: 'characters in one string' },
  listLength: { initial: 1_000_000, what: 'members in one list or dictionary' },
  integerBits: { initial: 65_536, what: 'bits in one integer' },
  regexMilliseconds: { initial: 1_000, what: 'milliseconds in one regular expression match' },
  pluginMilliseconds: { initial: 10_000, what: 'milliseconds in one call of a Python plugin' },
  inventoryMilliseconds: { initial: 300_000, what: 'milliseconds in one inventory script or plugin' },
  valueLength: { initial: 64 * MEBIBYTE, what: 'characters in the JSON of one value' },
  answerBytes: { initial: 2048 * MEBIBYTE, what: 'bytes in one answer' },
} as const;

export type LimitName = keyof typeof LIMITS;
export type Limits = Readonly<Record<LimitName, number>>;

export const LIMIT_NAMES = Object.keys(LIMITS) as LimitName[];

export const DEFAULT_LIMITS = Object.fromEntries(LIMIT_NAMES.map((name) => [name, LIMITS[name].initial])) as Limits;

/** `fileBytes` is set by `VARFORGE_LIMIT_FILE_BYTES`. */
export function limitVariable(name: LimitName): string {
  return `VARFORGE_LIMIT_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

export function limitsFromEnvironment(environment: Readonly<Record<string, string | undefined>>): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of LIMIT_NAMES) {
    const text = environment[limitVariable(name)];
    if (!text) continue;
    if (!/^[1-9]\d*$/.test(text)) {
      throw new VarforgeError('bad-request', `${limitVariable(name)} must be a positive whole number, not '${text}'`);
    }
    limits[name] = Number(text);
  }
  return limits;
}

export function limitExceeded(name: LimitName, limits: Limits): VarforgeError {
  return new VarforgeError('limit', `more than ${limits[name].toLocaleString('en-US')} ${LIMITS[name].what}`, {
    hint: `If this is intended, raise ${limitVariable(name)}.`,
  });
}
