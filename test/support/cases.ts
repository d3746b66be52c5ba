// Reads the conformance cases, and flattens a response to the checks that `test/oracle/cases` records.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Dict } from '../../lib/python/dict.js';
import { dumpJson, parseJson } from '../../lib/python/json.js';

const FOLDER = fileURLToPath(new URL('../cases', import.meta.url));
const LOCAL_ACTIONS = ['set_fact', 'include_vars', 'add_host', 'group_by', 'debug', 'assert', 'fail', 'set_stats'];
const IMPLICIT_ACTIONS = ['gather_facts', 'validate_argument_spec'];
const NOT_THE_PROJECTS_FAULT = ['internal', 'unsupported', 'bad-request'];

function readCase(name) {
  const [, ...parts] = readFileSync(join(FOLDER, name), 'utf8').split(/^-- (.+) --\n/m);
  const sections = Object.fromEntries(parts.flatMap((part, at) => (at % 2 === 0 ? [[part, parts[at + 1]]] : [])));
  const { 'request.json': requestText, 'expected.json': expected, ...files } = sections;
  return { name, files, requestText, request: JSON.parse(requestText), expected: JSON.parse(expected) };
}

export function allCases() {
  return readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.txtar'))
    .sort()
    .map(readCase);
}

/** Says what the oracle takes for granted: given facts are all that a host has, and only a plan gathers more. */
export function asOracleAssumes(requestText: string): string {
  const request = parseJson(requestText);
  for (const [host, facts] of request.get('facts')?.entries() ?? []) {
    request.get('facts').set(host, Dict.of({ module_setup: true }).update(facts));
  }
  if (request.get('op') !== 'plan') {
    request.set('env', Dict.of({ ANSIBLE_GATHERING: 'explicit' }).update(request.get('env') ?? new Dict()));
  }
  return dumpJson(request);
}

/** The case's request with more fields. It stays text, which keeps `1.0` and the order of keys. */
export function requestOf({ requestText }, fields) {
  return `${asOracleAssumes(requestText).slice(0, -1)},${JSON.stringify(fields).slice(1)}`;
}

function payloadCheck(payload) {
  const { status, action, args } = payload;
  if (status === 'failed') return { error: payload.error.code };
  if (status === 'deferred') return { status };
  const fields = ['action', 'status'];
  if (!LOCAL_ACTIONS.includes(action))
    fields.push('args', 'content', 'environment', 'delegateTo', 'connection', 'become');
  else if (action === 'set_fact' || (action === 'debug' && args && 'msg' in args)) fields.push('args');
  const given = fields.filter((name) => !['null', '{}', undefined].includes(JSON.stringify(payload[name])));
  return Object.fromEntries(given.map((name) => [name, payload[name]]));
}

function planChecks(payloads) {
  const found = {};
  const seen = new Map();
  for (const payload of payloads) {
    const { host, action, status } = payload;
    const isImplicit = IMPLICIT_ACTIONS.includes(action);
    if (status === 'skipped' || (isImplicit && status !== 'failed')) continue;
    const source = isImplicit ? action : payload.source;
    const place = `${host} ${source}`;
    seen.set(place, (seen.get(place) ?? 0) + 1);
    found[`${place} #${seen.get(place)}`] = payloadCheck(payload);
    found[`${host} order`] = [...(found[`${host} order`] ?? []), source];
  }
  return found;
}

function keyed(prefix, members, check) {
  return Object.entries(members ?? {}).map(([name, member]) => [`${prefix} ${name}`, check(member)]);
}

export function checksOf(request, response) {
  if (response.error) return { request: { error: response.error.code } };
  if (request.op === 'plan') return planChecks(response.payloads);
  if (request.op === 'inventory') {
    return Object.fromEntries([['hosts', response.hosts], ...keyed('group', response.groups, (hosts) => hosts)]);
  }
  const ofHost = ([host, answer]) =>
    request.op === 'render'
      ? answer.map((outcome, at) => [
          `${host} ${request.templates[at]}`,
          outcome.error ? { error: outcome.error.code } : outcome,
        ])
      : [
          ...keyed(host, answer.vars, (value) => ({ value })),
          ...keyed(host, answer.errors, ({ code }) => ({ error: code })),
          ...keyed(host, answer.deferred, () => ({ deferred: true })),
        ];
  return Object.fromEntries(Object.entries(response.hosts).flatMap(ofHost));
}

/** Spells a check as the case does, where the case accepts a range of answers and the check is among them. */
export function asRecorded(checks, expected) {
  const accepts = (wanted, found) =>
    wanted?.error === 'refused'
      ? found.deferred !== undefined || found.status === 'deferred'
      : wanted?.error === 'any' && found.error !== undefined && !NOT_THE_PROJECTS_FAULT.includes(found.error);
  return Object.fromEntries(
    Object.entries(checks).map(([key, found]) => [key, accepts(expected[key], found) ? expected[key] : found]),
  );
}
