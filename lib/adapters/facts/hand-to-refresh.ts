import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Request } from '../../service/protocol/request.js';
import { type ResponseBody, respondWith } from '../../service/protocol/response-body.js';
import { type Environment, requiredSetting } from '../environment.js';
import { RemoteFunction } from '../remote/remote-function.js';

const STILL_RUNNING: Diagnostic = {
  code: 'limit',
  message: 'the refresh takes longer than this request may wait, and goes on by itself',
  hint: 'Do not start another. `facts.list` shows what has arrived.',
};

/**
 * Has the `refresh` function carry out a `facts.refresh`. It has more time than its caller, and nothing can stop it.
 * @param deadline Epoch milliseconds.
 */
export async function handToRefresh(
  request: Request,
  environment: Environment,
  deadline: number | undefined,
): Promise<ResponseBody> {
  const name = requiredSetting(environment, 'VARFORGE_REFRESH_FUNCTION');
  const timeLeft = deadline === undefined ? undefined : deadline - Date.now();
  // A refresh that Lambda throttles has not begun, so it must fail before the deadline would call it running.
  const remote = new RemoteFunction(name, environment, timeLeft && timeLeft / 2);
  const done = remote.invoke(JSON.stringify({ ...request, resultUrl: undefined })).then(({ answer }) => answer);
  if (timeLeft === undefined) return done;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<ResponseBody>((resolve) => {
    timer = setTimeout(() => resolve(respondWith({ sources: {}, running: true, warnings: [STILL_RUNNING] })), timeLeft);
  });
  return Promise.race([done, late]).finally(() => clearTimeout(timer));
}
