import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import { Encoder, MASK } from '../../eval/encode.js';
import type { Handout } from '../../tasks/live/handout.js';
import type { LiveWalk } from '../../tasks/live/live-walk.js';
import { PayloadEncoder } from '../protocol/payload-json.js';
import { type ResponseBody, ResponseWriter, toJson } from '../protocol/response-body.js';
import type { RunState } from '../protocol/run-responses.js';

/** With the recap beside it and every quote escaped, a page still fits in Lambda's 6 MB. */
const PAGE_BYTES = 2 * 1024 * 1024;
const MOST_NEEDS = 2000;

const REVEAL = { kind: 'reveal' } as const;

export interface StatusOptions {
  readonly runId: string;
  readonly revision: string;
  readonly reveal: boolean;
  readonly maxPayloads: number | undefined;
  readonly warnings: readonly Diagnostic[];
}

/** A payload is in every answer until it has its result, and is written once. `false` for one that must be masked. */
const written = new WeakMap<Handout, string | false>();

function filesOf({ shipment }: Handout): object | undefined {
  if (!shipment) return undefined;
  const { arg, path, files, emptyFolders, mayBeRewritten } = shipment;
  return {
    files: files.map(({ path, sha256, mode, link }) => ({ arg, path, sha256, mode, link })),
    sends: {
      arg,
      path,
      emptyFolders: emptyFolders.length > 0 ? emptyFolders : undefined,
      mayBeRewritten: mayBeRewritten || undefined,
    },
  };
}

function handoutJson(handout: Handout, encoder: Encoder, reveal: boolean): string | false {
  const { payload, attempt, delaySeconds, shipment } = handout;
  const masksBefore = encoder.maskCount;
  const json = new PayloadEncoder(encoder).encode(payload);
  if (encoder.maskCount > masksBefore || (handout.hasOtherSecret && !reveal)) return false;
  if (attempt === 1 && !delaySeconds && !shipment) return json;
  const more = toJson({ attempt: attempt > 1 ? attempt : undefined, delaySeconds, ...filesOf(handout) });
  return `${json.slice(0, -1)},${more.slice(1)}`;
}

/** Of each host's payloads it takes the first ones, so that running a page keeps their order. */
function pageOf(
  { live, ending }: LiveWalk,
  { reveal, maxPayloads }: StatusOptions,
): { page: string[]; isMasked: boolean } {
  const encoder = new Encoder(reveal);
  const page: string[] = [];
  let [bytes, hosts, isMasked] = [0, 0, false];
  for (const { handouts } of ending ? [] : live.waits.values()) {
    if (handouts.size > 0) hosts++;
    for (const handout of handouts.values()) {
      const json = written.get(handout) ?? handoutJson(handout, encoder, reveal);
      written.set(handout, json);
      isMasked ||= json === false;
      if (json === false) break;
      bytes += Buffer.byteLength(json);
      const isFull = page.length === maxPayloads || (page.length > 0 && bytes > PAGE_BYTES);
      if (isFull || hosts > handout.throttle) return { page, isMasked };
      page.push(json);
    }
  }
  return { page, isMasked };
}

/** The arguments of its call hold a secret, so nobody can answer it without seeing them. */
function isConcealed(need: Need): boolean {
  return 'key' in need && need.key.includes(MASK);
}

function standstillOf(
  walk: LiveWalk,
  isMasked: boolean,
): { state: RunState; needs?: object[]; error?: Diagnostic | undefined } {
  if (walk.ending?.state === 'succeeded') return walk.ending;
  const needs = [...walk.needs.slice(0, MOST_NEEDS), ...(isMasked ? [REVEAL] : [])];
  if (needs.length > 0) return { state: 'blocked', needs };
  return { state: 'failed', error: walk.fault?.toDiagnostic() };
}

export function statusBody(walk: LiveWalk, options: StatusOptions): ResponseBody {
  const { runId, revision, warnings } = options;
  const { page, isMasked } = pageOf(walk, options);
  const { state, needs, error } =
    page.length > 0
      ? { state: 'running', needs: undefined, error: undefined }
      : standstillOf(walk, isMasked || (!options.reveal && walk.needs.some(isConcealed)));
  const writer = new ResponseWriter(`${toJson({ runId, revision, state }).slice(0, -1)},"next":[`);
  for (const json of page) writer.member(json);
  return writer.finish(']', {
    needs,
    cause: error,
    hosts: walk.recap.hosts,
    warnings: warnings.length > 0 ? warnings : undefined,
  });
}
