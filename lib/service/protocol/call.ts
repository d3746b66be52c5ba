import type * as z from 'zod/mini';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { Dict } from '../../python/dict.js';
import { parseJson } from '../../python/json.js';
import { fromPlain } from '../../python/plain.js';
import type { Value } from '../../python/values.js';
import { OPERATIONS, type Operation, REQUEST_SCHEMAS, type RequestOf } from './request.js';

export interface Call<Op extends Operation = Operation> {
  /** The checked fields. Free-form data is only outlined here. */
  readonly request: RequestOf<Op>;
  /** The whole request as Python values, which keep `1.0`, big integers and key order. */
  readonly data: Dict;
}

/** How many levels of each field the schema looks at. Facts run to megabytes, and need no second copy. */
const OUTLINE_DEPTHS = new Map([
  ['facts', 1],
  ['extraVars', 0],
  ['answers', 0],
]);
const DEEPEST_OUTLINE = 2;

function outline(value: Value, depth: number): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return depth > 0 ? value.map((member) => outline(member, depth - 1)) : [];
  if (!(value instanceof Dict)) return value;
  return Object.fromEntries(depth > 0 ? value.entries().map(([key, member]) => [key, outline(member, depth - 1)]) : []);
}

function badRequest(message: string, hint?: string): VarforgeError {
  return new VarforgeError('bad-request', message, { hint });
}

export function readRequest(input: string | object): Dict {
  let data: Value;
  try {
    data = typeof input === 'string' ? parseJson(input) : fromPlain(input);
  } catch (error) {
    if (!(error instanceof VarforgeError) || error.code === 'limit') throw error;
    throw badRequest(`the request is not valid JSON: ${error.message}`);
  }
  if (!(data instanceof Dict)) throw badRequest('the request must be a JSON object');
  return data;
}

function operationOf(data: Dict): Operation {
  const given = data.get('op');
  const op = OPERATIONS.find((name) => name === given);
  if (op) return op;
  const choices = `Use one of ${OPERATIONS.join(', ')}.`;
  if (typeof given !== 'string') throw badRequest("the request needs an 'op'", choices);
  throw badRequest(`there is no operation '${given}'`, didYouMean(given, OPERATIONS) ?? choices);
}

function describeIssue(issue: z.core.$ZodIssue, op: Operation, data: Dict): VarforgeError {
  const field = issue.path.join('.');
  switch (issue.code) {
    case 'unrecognized_keys': {
      const [name = ''] = issue.keys;
      if (field) return badRequest(`'${field}' has no field '${name}'`);
      return badRequest(`'${op}' has no field '${name}'`, didYouMean(name, Object.keys(REQUEST_SCHEMAS[op].shape)));
    }
    case 'invalid_type': {
      if (issue.path.length === 1 && !data.has(field)) return badRequest(`'${op}' needs the field '${field}'`);
      return badRequest(`'${field}' must be of type ${issue.expected === 'record' ? 'object' : issue.expected}`);
    }
    case 'invalid_value':
      return badRequest(`'${field}' must be one of ${issue.values.join(', ')}`);
    case 'invalid_format':
      return badRequest(`'${field}' must match ${issue.pattern}`);
    case 'too_small':
      return badRequest(`'${field}' is too small`);
    default:
      return badRequest(`'${field}' does not fit the request schema`);
  }
}

export function parseCall(input: string | object): Call {
  const data = readRequest(input);
  const op = operationOf(data);
  const fields = data
    .entries()
    .map(([name, value]) => [name, outline(value, OUTLINE_DEPTHS.get(String(name)) ?? DEEPEST_OUTLINE)]);
  const checked = REQUEST_SCHEMAS[op].safeParse(Object.fromEntries(fields));
  if (checked.success) return { request: checked.data, data };
  // A misspelt field also leaves a required one missing, and the misspelling is the better news.
  const { issues } = checked.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  throw describeIssue(issue, op, data);
}

/** A free-form field of the request, which the schema has shown to be an object if it is there. */
export function dictField(call: Call, name: string): Dict {
  return (call.data.get(name) as Dict | undefined) ?? new Dict();
}
