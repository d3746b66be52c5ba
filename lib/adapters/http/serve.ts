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
import { liesBeyond } from './served-project.js';

const INVENTORY_FIELDS = ['inventory', 'inventoryFiles'];
const LOOPBACK = '127.0.0.1';
const LOOPBACK_NAMES = [LOOPBACK, 'localhost'];

export interface ServeOptions {
  /** 0 takes any free port. */
  readonly port: number;
  /** Fields for the requests that take them and lack them, such as `project` and `vaultPasswords`. */
  readonly defaults?: Readonly<Record<string, unknown>>;
  /** Whether a request may have `reveal`. Default: false. */
  readonly allowsReveal?: boolean;
  /** The project beyond which no request may name a folder or an S3 prefix. */
  readonly confinedTo?: string | undefined;
}

export interface RunningServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves the HTTP API to the programs on this machine. */
export async function serve(service: Service, options: ServeOptions): Promise<RunningServer> {
  const { port, defaults = {} } = options;
  const app = httpApp((request) => service(withDefaults(permitted(request, options), defaults)));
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

/** The caller may be another user's program, and the server has its own user's files and passwords. */
function permitted(request: Dict, { allowsReveal, confinedTo }: ServeOptions): Dict {
  if (request.get('reveal') === true && !allowsReveal) {
    throw new VarforgeError('forbidden', 'this server reveals no secrets', { hint: 'Start it with --allow-reveal.' });
  }
  for (const reference of [request.get('project'), request.get('base')]) {
    if (confinedTo === undefined || typeof reference !== 'string' || !liesBeyond(confinedTo, reference)) continue;
    throw new VarforgeError('forbidden', `'${reference}' lies beyond the project that this server was started for`, {
      hint: 'Start it with -C and a folder that holds both, or with --any-project.',
    });
  }
  return request;
}

function withDefaults(request: Dict, defaults: Readonly<Record<string, unknown>>): Dict {
  const fields = REQUEST_SCHEMAS[request.get('op') as Operation].shape;
  // The two fields say one thing together.
  const own = INVENTORY_FIELDS.some((name) => request.has(name)) ? INVENTORY_FIELDS : [];
  for (const [name, value] of Object.entries(defaults)) {
    if (value !== undefined && name in fields && !own.includes(name) && !request.has(name))
      request.set(name, fromPlain(value));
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
