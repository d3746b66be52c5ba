import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type LogEntry, RUN_LIFETIME_MILLISECONDS, type RunStore } from './store.js';

// An entry is gzipped lines of JSON: a header with the format's version, and then one line for each long thing.

const FORMAT_VERSION = 1;
const NEWLINE = 0x0a;

/** Facts run to megabytes, and the fastest level packs them nearly as well. */
const COMPRESSION = { level: 1 };

export interface Entry<Header> {
  readonly index: number;
  readonly header: Header;
  lines(): string[];
}

/** Leads from a run's id to its journal. An id can be used again once its run has expired, but a journal never is. */
interface Pointer {
  readonly journal: string;
  /** Epoch milliseconds. */
  readonly expiresAt: number;
  /** Tells a repeated start from another one with the same id. */
  readonly requestDigest: string;
}

function encode(header: object, lines: readonly string[]): Promise<Uint8Array> {
  const all = [JSON.stringify({ version: FORMAT_VERSION, ...header }), ...lines];
  return promisify(gzip)(Buffer.concat(all.map((line) => Buffer.from(`${line}\n`))), COMPRESSION);
}

function linesOf(text: Buffer): string[] {
  const lines: string[] = [];
  for (let start = text.indexOf(NEWLINE) + 1, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf(NEWLINE, start);
    lines.push(text.toString('utf8', start, end));
  }
  return lines;
}

function decode<Header>({ index, bytes }: LogEntry, runId: string): Entry<Header> {
  let text: Buffer;
  let header: Header & { version: number };
  try {
    text = gunzipSync(bytes);
    header = JSON.parse(text.toString('utf8', 0, text.indexOf(NEWLINE)));
  } catch {
    throw new VarforgeError('syntax', `what is stored of run '${runId}' is damaged`, { hint: 'Start a new run.' });
  }
  if (header.version === FORMAT_VERSION) return { index, header, lines: () => linesOf(text) };
  throw new VarforgeError('unsupported', `run '${runId}' is stored in the newer format ${header.version}`, {
    hint: 'Upgrade Varforge.',
  });
}

/** All that is stored of one run: its start as entry 0, and then an entry for each call that brought news. */
export class Journal {
  private constructor(
    private readonly store: RunStore,
    readonly runId: string,
    readonly pointer: Pointer,
  ) {}

  /** Nothing for a run that never was, or has expired. */
  static async find(store: RunStore, runId: string): Promise<Journal | undefined> {
    const last = await lastPointer(store, runId);
    return last && last.header.expiresAt > Date.now() ? new Journal(store, runId, last.header) : undefined;
  }

  /** Nobody can find it until it is published. */
  static draft(store: RunStore, runId: string, requestDigest: string): Journal {
    const expiresAt = Date.now() + RUN_LIFETIME_MILLISECONDS;
    return new Journal(store, runId, { journal: randomUUID(), expiresAt, requestDigest });
  }

  /** @returns The journal that the id leads to, which is another if a racing start came first. */
  async publish(): Promise<Journal> {
    const { store, runId, pointer } = this;
    const bytes = await encode(pointer, []);
    for (;;) {
      const last = await lastPointer(store, runId);
      if (last && last.header.expiresAt > Date.now()) return new Journal(store, runId, last.header);
      if (await store.write(`run-${runId}`, { index: last ? last.index + 1 : 0, bytes }, pointer.expiresAt))
        return this;
    }
  }

  /** A read is no snapshot, so it may see an entry and miss the one before. It then ends at the gap. */
  async read<Header>(first: number, last?: number): Promise<Entry<Header>[]> {
    const entries = await this.store.read(this.#log, first, last);
    return entries.filter(({ index }, at) => index === first + at).map((entry) => decode(entry, this.runId));
  }

  /** @returns false if the index is taken. */
  async write(index: number, header: object, lines: readonly string[]): Promise<boolean> {
    return this.store.write(this.#log, { index, bytes: await encode(header, lines) }, this.pointer.expiresAt);
  }

  get #log(): string {
    return `journal-${this.pointer.journal}`;
  }
}

async function lastPointer(store: RunStore, runId: string): Promise<Entry<Pointer> | undefined> {
  const last = (await store.read(`run-${runId}`, 0)).at(-1);
  return last && decode(last, runId);
}
