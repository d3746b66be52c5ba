import * as z from 'zod/mini';
import { ROUTES, type Route, STATUS_OF_ERROR } from '../lib/adapters/http/routes.js';
import { DIAGNOSTIC_CODES } from '../lib/diagnostics/diagnostic.js';
import { type Operation, REQUEST_SCHEMAS } from '../lib/service/protocol/request.js';

const SUMMARIES: Record<Operation, [summary: string, answerField: string]> = {
  inventory: ['The hosts that match, and the groups', 'hosts'],
  vars: ["Each host's variables, fully templated", 'hosts'],
  render: ['The value of each template for each host', 'hosts'],
  plan: ['A payload for each host, task and loop item, in execution order', 'payloads'],
  explain: ["Where a variable's value comes from", 'hosts'],
  check: ['What would fail, without running anything', 'findings'],
  diff: ['What changes between two projects or revisions', 'changes'],
  'run.start': ['Starts a run, and gives its first payloads', 'state'],
  'run.next': ["Takes a run's results and answers, and says what is next", 'state'],
  'run.get': ["A run's state, recap and next payloads", 'state'],
  'run.file': ["A file that one of a run's payloads sends", 'base64'],
  'facts.set': ["Merges facts into each host's cached facts", 'hosts'],
  'facts.get': ['The cached facts of some hosts', 'hosts'],
  'facts.delete': ['Deletes the cached facts of some hosts', 'hosts'],
  'facts.list': ["The age and expiry of each host's cached facts", 'hosts'],
  'facts.refresh': ["Reads the project's fact sources now", 'sources'],
};

const TEXT = { type: 'string' };

const COMPONENT_SCHEMAS = {
  Diagnostic: {
    type: 'object',
    required: ['code', 'message'],
    properties: {
      code: { ...TEXT, enum: DIAGNOSTIC_CODES },
      message: TEXT,
      source: { ...TEXT, description: '`path:line`, relative to the project.' },
      hint: TEXT,
    },
  },
  Failure: { type: 'object', required: ['error'], properties: { error: reference('schemas/Diagnostic') } },
  StoredResult: {
    type: 'object',
    description: 'Stands for an answer over 6 MB, or for any answer when the request has `resultUrl: true`.',
    required: ['resultUrl', 'resultKey'],
    properties: {
      resultUrl: { ...TEXT, description: 'GET this, unsigned, within 15 minutes.' },
      resultKey: { ...TEXT, description: "The same answer in the deployment's bucket, kept for a day." },
    },
  },
};

function reference(path: string): object {
  return { $ref: `#/components/${path}` };
}

function json(schema: object): object {
  return { content: { 'application/json': { schema } } };
}

function failureStatuses(): Map<number, string> {
  const codes = new Map<number, string>();
  for (const [code, status] of Object.entries(STATUS_OF_ERROR)) {
    codes.set(status, codes.has(status) ? `${codes.get(status)}, ${code}` : code);
  }
  return codes;
}

/** The path names the operation, so the body need not. */
function requestSchema({ op, savesFacts }: Route): object {
  const { $schema: _dialect, required = [], properties = {}, ...schema } = z.toJSONSchema(REQUEST_SCHEMAS[op]);
  if (!savesFacts) delete properties.saveFacts;
  return { ...schema, required: required.filter((name) => name !== 'op'), properties };
}

function operation(route: Route): object {
  const [summary, answerField] = SUMMARIES[route.op];
  const warnings = { type: 'array', items: reference('schemas/Diagnostic') };
  const answer = { type: 'object', required: [answerField], properties: { [answerField]: {}, warnings } };
  return {
    operationId: route.path.replace('/v1/', ''),
    summary: route.savesFacts ? `As ${route.op}, and writes the facts that it set to the cache` : summary,
    requestBody: { required: true, ...json(requestSchema(route)) },
    responses: {
      200: { description: 'The answer.', ...json({ oneOf: [answer, reference('schemas/StoredResult')] }) },
      ...Object.fromEntries([...failureStatuses().keys()].map((status) => [status, reference(`responses/${status}`)])),
    },
  };
}

/** `npm run openapi` writes it to infra/openapi.yml. */
export function openApiDocument(): object {
  const failures = Array.from(failureStatuses(), ([status, codes]) => [
    status,
    { description: `The error code is one of: ${codes}.`, ...json(reference('schemas/Failure')) },
  ]);
  return {
    openapi: '3.1.0',
    info: { title: 'Varforge', version: '1', description: 'Generated from the request schema by `npm run openapi`.' },
    security: [{ sigv4: [] }],
    paths: Object.fromEntries(ROUTES.map((route) => [route.path, { post: operation(route) }])),
    components: {
      schemas: COMPONENT_SCHEMAS,
      responses: Object.fromEntries(failures),
      securitySchemes: {
        sigv4: { type: 'apiKey', in: 'header', name: 'Authorization', 'x-amazon-apigateway-authtype': 'awsSigv4' },
      },
    },
  };
}
