import { Hono } from 'hono';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import type { Dict } from '../../python/dict.js';
import { readRequest } from '../../service/protocol/call.js';
import { REQUEST_SCHEMAS } from '../../service/protocol/request.js';
import { failureBody, type ResponseBody } from '../../service/protocol/response-body.js';
import type { LambdaContext } from '../lambda/clock.js';
import { ROUTES, type Route, STATUS_OF_ERROR, savingPath } from './routes.js';

export type HttpApp = Hono<{ Bindings: { lambdaContext?: LambdaContext } }>;

/** The API behind API Gateway and behind `varforge serve`. It authenticates nobody. */
export function httpApp(answer: (request: Dict, context: LambdaContext | undefined) => Promise<ResponseBody>): HttpApp {
  const app: HttpApp = new Hono();
  for (const route of ROUTES) {
    app.post(route.path, async ({ req, env }) =>
      responseOf(await answer(requestOn(route, await req.text()), env?.lambdaContext)),
    );
    app.all(route.path, () => {
      const refusal = failureBody(new VarforgeError('bad-request', `${route.path} takes only POST`));
      return responseOf(refusal, { status: 405, headers: { allow: 'POST' } });
    });
  }
  app.notFound(({ req }) => {
    const hint = didYouMean(
      req.path,
      ROUTES.map(({ path }) => path),
    );
    return failureResponse(new VarforgeError('not-found', `there is no route ${req.path}`, { hint }));
  });
  app.onError(failureResponse);
  return app;
}

export function failureResponse(error: unknown): Response {
  return responseOf(failureBody(error));
}

/** The route was authorised, so the body may not ask for more than it. What is checked here is what is executed. */
function requestOn({ path, op, savesFacts }: Route, body: string): Dict {
  const request = readRequest(body);
  if ((request.get('op') ?? op) !== op) {
    throw new VarforgeError('bad-request', `the 'op' of a request to ${path} must be '${op}', or be left out`);
  }
  if (request.get('saveFacts') === true && !savesFacts && 'saveFacts' in REQUEST_SCHEMAS[op].shape) {
    throw new VarforgeError('forbidden', `${path} does not write facts`, { hint: `Use ${savingPath(op)}.` });
  }
  if (savesFacts && !request.has('saveFacts')) request.set('saveFacts', true);
  return request.set('op', op);
}

function responseOf(
  answer: ResponseBody,
  { status, headers }: { status?: number; headers?: Record<string, string> } = {},
): Response {
  return new Response(Buffer.concat(answer.chunks), {
    status: status ?? (answer.errorCode ? STATUS_OF_ERROR[answer.errorCode] : 200),
    headers: { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers },
  });
}
