import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Dict } from '../../python/dict.js';
import { fromPlain } from '../../python/plain.js';
import { type Operation, REQUEST_SCHEMAS } from '../../service/protocol/request.js';
import type { Service } from '../service.js';
import { failureResponse, httpApp } from './app.js';

const LOOPBACK = '127.0.0.1';
const LOOPBACK_NAMES = [LOOPBACK, 'localhost'];

export interface ServeOptions {
  /** 0 takes any free port. */
  readonly port: number;
  /** Fields for the requests that take them and lack them, such as `project` and `vaultPasswords`. */
  readonly defaults?: Readonly<Record<string, unknown>>;
}

export interface RunningServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves the HTTP API to the programs on this machine. */
export async function serve(service: Service, { port, defaults = {} }: ServeOptions): Promise<RunningServer> {
  const app = httpApp((request) => service(withDefaults(request, defaults)));
  const listener = getRequestListener((request) => (isFromWebPage(request) ? refusal() : app.fetch(request)), {
    overrideGlobalObjects: false,
  });
  const server = createServer(listener);
  await once(server.listen(port, LOOPBACK), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new VarforgeError('unavailable', `could not listen on port ${port}: ${code}`, {
      hint: 'Choose another port.',
    });
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function withDefaults(request: Dict, defaults: Readonly<Record<string, unknown>>): Dict {
  const fields = REQUEST_SCHEMAS[request.get('op') as Operation].shape;
  for (const [name, value] of Object.entries(defaults)) {
    if (value !== undefined && name in fields && !request.has(name)) request.set(name, fromPlain(value));
  }
  return request;
}

/** Any page in the user's browser can post to loopback, directly or under a name of its own that resolves there. */
function isFromWebPage(request: Request): boolean {
  return request.headers.has('origin') || !LOOPBACK_NAMES.includes(new URL(request.url).hostname);
}

function refusal(): Response {
  return failureResponse(new VarforgeError('forbidden', `this server answers only programs that call ${LOOPBACK}`));
}
