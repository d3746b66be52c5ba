import type { ResponseBody } from '../service/protocol/response-body.js';

/** Answers a request, given as JSON text or as an object, here or elsewhere. A failure is an answer too. */
export type Service = (request: string | object) => Promise<ResponseBody>;
