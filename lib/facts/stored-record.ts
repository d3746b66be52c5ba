import { gunzipSync, gzipSync } from 'node:zlib';
import { VarforgeError } from '../diagnostics/errors.js';
import { encodeValue } from '../eval/encode.js';
import { Secret } from '../formats/source-values.js';
import { Dict } from '../python/dict.js';
import { dumpJson, parseJson } from '../python/json.js';
import type { PyObject, Value } from '../python/values.js';
import type { FactHistory, FactReading, FactRecord, FactTimes } from './cache.js';

/** The Ansible plugin in infra/ansible reads and writes the same format. */
const FORMAT_VERSION = 1;

/** DynamoDB's 400 KB, less room for the keys. Every cache keeps to it, so that facts can move between them. */
const MAX_STORED_BYTES = 400_000;
const MAX_TEXT_BYTES = 16 * 1024 * 1024;
const MAX_HOST_NAME_BYTES = 1024;

/** What every cache keeps. The facts are text, because DynamoDB's maps lose key order and `1.0`. */
export interface StoredRecord extends FactTimes {
  readonly host: string;
  readonly version: number;
  readonly revision: string;
  readonly gathered: boolean;
  /** Gzipped JSON. */
  readonly facts: Uint8Array;
  /** Gzipped JSON. */
  readonly history: Uint8Array;
}

/** Whether DynamoDB takes it as a key. Half a surrogate pair has no UTF-8 form. */
export function isStorableHost(host: string): boolean {
  return host !== '' && Buffer.byteLength(host) <= MAX_HOST_NAME_BYTES && !/\p{Cs}/u.test(host);
}

export function encodeRecord(host: string, record: FactRecord): StoredRecord {
  if (!isStorableHost(host)) {
    throw new VarforgeError('bad-request', `a host's name must be 1 to ${MAX_HOST_NAME_BYTES} bytes of UTF-8`);
  }
  const { observedAt, replacedAt } = record.history;
  const facts = compress(host, dumpJson(record.facts, { separators: [',', ':'], default: storableForm }));
  const history = compress(host, JSON.stringify({ observedAt: Object.fromEntries(observedAt), replacedAt }));
  if (facts.length + history.length > MAX_STORED_BYTES) throw tooLarge(host, MAX_STORED_BYTES, 'compressed');
  const { revision, gathered, updatedAt, expiresAt } = record;
  return { host, version: FORMAT_VERSION, revision, gathered, updatedAt, expiresAt, facts, history };
}

/** Dates and their like are stored as an answer shows them. A secret has no such form, so it is refused. */
function storableForm(value: PyObject): Value | undefined {
  return value instanceof Secret ? undefined : parseJson(encodeValue(value, false));
}

function compress(host: string, text: string): Uint8Array {
  if (Buffer.byteLength(text) > MAX_TEXT_BYTES) throw tooLarge(host, MAX_TEXT_BYTES, 'as JSON');
  return gzipSync(text);
}

function tooLarge(host: string, bytes: number, form: string): VarforgeError {
  return new VarforgeError('limit', `the facts of ${host} are over ${bytes.toLocaleString('en-US')} bytes ${form}`, {
    hint: 'Its cached facts are unchanged. Leave out bulky facts, such as packages or services.',
  });
}

/** A store may keep an expired record for days, so the reader decides what has expired. */
export function readingOf(stored: Iterable<StoredRecord>, now: number): FactReading {
  const records = new Map<string, FactRecord>();
  const expired = new Map<string, FactTimes>();
  for (const each of stored) {
    const { host, updatedAt, expiresAt } = each;
    if (expiresAt > now) records.set(host, new DecodedRecord(each));
    else expired.set(host, { updatedAt, expiresAt });
  }
  return { records, expired };
}

/** The condition of `FactCache.set`. */
export function mayReplace(stored: StoredRecord | undefined, replaces: string | undefined, now: number): boolean {
  return replaces === undefined ? !stored || stored.expiresAt <= now : stored?.revision === replaces;
}

function damagedRecord(host: string): VarforgeError {
  return new VarforgeError('syntax', `the cached facts of ${host} are damaged`, {
    hint: 'Delete them with `varforge facts delete`, and store them again.',
  });
}

/** Decodes on first use: most answers read the facts of few of their hosts. */
class DecodedRecord implements FactRecord {
  readonly revision: string;
  readonly gathered: boolean;
  readonly updatedAt: number;
  readonly expiresAt: number;
  readonly #stored: StoredRecord;
  #facts: Dict | undefined;
  #history: FactHistory | undefined;

  constructor(stored: StoredRecord) {
    this.#stored = stored;
    this.revision = stored.revision;
    this.gathered = stored.gathered;
    this.updatedAt = stored.updatedAt;
    this.expiresAt = stored.expiresAt;
  }

  get facts(): Dict {
    if (this.#facts) return this.#facts;
    const facts = parseJson(this.#text(this.#stored.facts));
    if (!(facts instanceof Dict)) throw damagedRecord(this.#stored.host);
    this.#facts = facts;
    return facts;
  }

  get history(): FactHistory {
    if (this.#history) return this.#history;
    const { observedAt, replacedAt } = JSON.parse(this.#text(this.#stored.history));
    this.#history = { observedAt: new Map(Object.entries(observedAt)), replacedAt };
    return this.#history;
  }

  #text(compressed: Uint8Array): string {
    const { host, version } = this.#stored;
    if (version > FORMAT_VERSION) {
      throw new VarforgeError('unsupported', `the facts of ${host} are stored in the newer format ${version}`, {
        hint: 'Upgrade Varforge.',
      });
    }
    try {
      return gunzipSync(compressed, { maxOutputLength: MAX_TEXT_BYTES }).toString();
    } catch {
      throw damagedRecord(host);
    }
  }
}
