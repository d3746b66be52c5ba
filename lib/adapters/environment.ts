import { VarforgeError } from '../diagnostics/errors.js';

/** The shape of `process.env`. Adapters take it as an argument, so that a library caller can give its own. */
export type Environment = Readonly<Record<string, string | undefined>>;

export function definedEntries(environment: Environment): [string, string][] {
  return Object.entries(environment).filter((entry): entry is [string, string] => entry[1] !== undefined);
}

export function requiredSetting(environment: Environment, name: string): string {
  const value = environment[name];
  if (!value) throw new VarforgeError('bad-request', `${name} is not set`);
  return value;
}

export function numberSetting(environment: Environment, name: string, initial: number): number {
  const text = environment[name];
  if (!text) return initial;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new VarforgeError('bad-request', `${name} must be a positive whole number, not '${text}'`);
}
