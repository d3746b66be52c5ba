import { sourceAt } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { refuseBinary } from '../formats/text-file.js';
import { Dict } from '../python/dict.js';
import { parseJson } from '../python/json.js';
import type { Value } from '../python/values.js';
import type { Observation } from './source.js';
import { holdsComputedText, holdsVaultValue, isTagged, untagged } from './tagged-json.js';

/** ansible-core 2.19 and later put it before the host's name. */
const SCHEMA_PREFIX = 's1_';

/** The output of `setup --tree`, or a file of the `jsonfile` cache. Its name gives the host. */
export interface FactFile {
  /** As reports show it. Only its last part names the host. */
  readonly path: string;
  readonly content: Uint8Array;
  /** Epoch milliseconds. */
  readonly modifiedAt: number;
}

export interface FactFileOptions {
  /** Ansible's `fact_caching_prefix`. */
  readonly prefix?: string | undefined;
}

/** Editors, sync tools and file managers leave these beside real files. */
export function isStrayFile(path: string): boolean {
  return /(^|\/)(\.[^/]*|Thumbs\.db|desktop\.ini|)$|~$/.test(path);
}

export function readFactFile(
  { path, content, modifiedAt }: FactFile,
  { prefix = '' }: FactFileOptions = {},
): Observation {
  const text = new TextDecoder().decode(content);
  refuseBinary(text, path);
  const document = asFacts(parseJson(text, { path }), path);
  const payload = document.get('__payload__');
  const wrapped = typeof payload === 'string';
  const { facts, marks } = wrapped ? payloadFacts(payload, path) : plainFacts(document, path);
  if (facts.size === 0) throw fault('this file holds no facts', path);

  // macOS may spell an accent as two characters.
  const name = path
    .slice(path.lastIndexOf('/') + 1)
    .normalize()
    .replace(/\.json$/, '');
  const host = withoutPrefix(withoutPrefix(name, prefix), wrapped ? SCHEMA_PREFIX : '');
  return { host, facts, marks, observedAt: Math.floor(Math.min(modifiedAt, gatherTime(facts))) };
}

type Content = Pick<Observation, 'facts' | 'marks'>;

function plainFacts(document: Dict, path: string): Content {
  // `--tree` writes a file for a host that it could not reach, too.
  for (const outcome of ['unreachable', 'failed', 'skipped']) {
    if (document.get(outcome) === true)
      throw fault(`no facts were gathered: the result says '${outcome}'`, path, 'failed');
  }
  const gathered = document.get('ansible_facts');
  if (gathered !== undefined) return { facts: asFacts(gathered, path) };
  if (typeof document.get('changed') === 'boolean') throw fault("this module result has no 'ansible_facts'", path);
  return { facts: document, marks: { vaulted: [], setByTasks: [], computed: [] } };
}

function payloadFacts(payload: string, path: string): Content {
  const entries = asFacts(parseJson(payload, { path }), path).entries();
  const namesOf = (test: (value: Value) => boolean): string[] =>
    entries.filter(([, value]) => test(value)).map(([name]) => String(name));
  return {
    facts: new Dict(entries.map(([name, value]) => [name, holdsVaultValue(value) ? null : untagged(value)])),
    marks: { vaulted: namesOf(holdsVaultValue), setByTasks: namesOf(isTagged), computed: namesOf(holdsComputedText) },
  };
}

/** Copying or uploading a file makes it look new; the host's own clock says when `setup` ran. */
function gatherTime(facts: Dict): number {
  const clock = facts.get('ansible_date_time');
  const epoch = clock instanceof Dict ? clock.get('epoch') : undefined;
  return typeof epoch === 'string' && /^\d+(\.\d+)?$/.test(epoch) ? Number(epoch) * 1000 : Number.POSITIVE_INFINITY;
}

function asFacts(value: Value, path: string): Dict {
  if (value instanceof Dict) return value;
  throw fault('facts must be a JSON object', path);
}

function withoutPrefix(name: string, prefix: string): string {
  return name.startsWith(prefix) ? name.slice(prefix.length) : name;
}

function fault(message: string, path: string, code: 'syntax' | 'failed' = 'syntax'): VarforgeError {
  return new VarforgeError(code, message, { source: sourceAt(path, 1) });
}
