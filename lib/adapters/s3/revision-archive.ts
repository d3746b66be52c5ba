import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import tar from 'tar-stream';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import { isPlainPath, MemoryTree, type Snapshot } from '../files/memory-files.js';
import { isRevisionId, OWN_FOLDER } from './location.js';

// A revision is a gzipped tar. Its id is a hash of the tar, which records no time, owner or place.

const FORMAT = 1;
const FORMAT_ENTRY = `${OWN_FOLDER}/format`;
/** A JSON list of the members that git ignores, so that they stay secret. It is absent where there are none. */
const IGNORED_ENTRY = `${OWN_FOLDER}/ignored.json`;
const EXECUTABLE = 0o755;
const PLAIN = 0o644;

export type ArchiveMember =
  | { readonly type: 'directory'; readonly path: string }
  | { readonly type: 'link'; readonly path: string; readonly target: string }
  | { readonly type: 'file'; readonly path: string; readonly content: Uint8Array; readonly executable: boolean };

export function pointerKey(prefix: string): string {
  return `${prefix}${OWN_FOLDER}/current.json`;
}

export function archiveKey(prefix: string, revision: string): string {
  return `${prefix}${OWN_FOLDER}/revisions/${revision}.tar.gz`;
}

export function encodePointer(revision: string): Uint8Array {
  return Buffer.from(`${JSON.stringify({ format: FORMAT, revision })}\n`);
}

export function decodePointer(bytes: Uint8Array, url: string): string {
  let pointer: { format?: unknown; revision?: unknown } | null;
  try {
    pointer = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw damaged(url, 'it is not JSON');
  }
  checkFormat(pointer?.format, url);
  if (!isRevisionId(pointer?.revision)) throw damaged(url, 'it names no revision');
  return pointer.revision;
}

export async function packRevision(
  members: readonly ArchiveMember[],
  limits: Limits,
  ignored: readonly string[] = [],
): Promise<{ revision: string; archive: Uint8Array }> {
  const pack = tar.pack();
  const fixed = { mtime: new Date(0), mode: PLAIN };
  pack.entry({ ...fixed, name: FORMAT_ENTRY }, `${FORMAT}\n`);
  if (ignored.length > 0) pack.entry({ ...fixed, name: IGNORED_ENTRY }, JSON.stringify(ignored));
  for (const member of members) {
    const header = { ...fixed, name: member.path };
    if (member.type === 'directory') pack.entry({ ...header, type: 'directory', mode: EXECUTABLE });
    else if (member.type === 'link') pack.entry({ ...header, type: 'symlink', linkname: member.target });
    else pack.entry({ ...header, mode: member.executable ? EXECUTABLE : PLAIN }, Buffer.from(member.content));
  }
  pack.finalize();
  const packed = await buffer(pack);
  if (packed.length > limits.projectBytes) throw limitExceeded('projectBytes', limits);
  return { revision: revisionOf(packed), archive: gzipSync(packed) };
}

/** Nothing is written to disk, and links are followed only by `TreeFiles`. */
export async function unpackRevision(
  archive: Uint8Array,
  { revision, url }: { revision: string; url: string },
  limits: Limits,
): Promise<Snapshot> {
  try {
    const packed = gunzipSync(archive, { maxOutputLength: limits.projectBytes });
    if (revisionOf(packed) !== revision) throw damaged(url, 'its content does not match its id');
    return { files: (await readTar(packed, url, limits)).toFiles(), version: revision, byteLength: packed.length };
  } catch (error) {
    if (error instanceof VarforgeError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === 'ERR_BUFFER_TOO_LARGE' ? limitExceeded('projectBytes', limits) : damaged(url, message);
  }
}

async function readTar(packed: Buffer, url: string, limits: Limits): Promise<MemoryTree> {
  const tree = new MemoryTree(limits);
  const extract = tar.extract();
  extract.end(packed);
  let format: number | undefined;
  for await (const entry of extract) {
    const { name, type, mode, linkname } = entry.header;
    const chunks: Buffer[] = [];
    for await (const chunk of entry) chunks.push(chunk as Buffer);
    const content = Buffer.concat(chunks);
    const path = name.replace(/\/$/, '');
    if (!isPlainPath(path)) throw damaged(url, `its entry '${name}' leads outside the project`);
    if (path === FORMAT_ENTRY) format = Number(content.toString());
    else if (path === IGNORED_ENTRY) tree.ignored = new Set(JSON.parse(content.toString()));
    else if (type === 'directory') tree.addDirectory(path);
    else if (type === 'symlink') tree.addLink(path, linkname ?? '');
    else if (type === 'file') tree.addBytes(path, content, mode === EXECUTABLE);
    else throw damaged(url, `its entry '${name}' is no file, directory or symbolic link`);
  }
  checkFormat(format, url);
  return tree;
}

function revisionOf(packed: Uint8Array): string {
  return createHash('sha256').update(packed).digest('hex').slice(0, 32);
}

function checkFormat(format: unknown, url: string): void {
  if (format === FORMAT) return;
  if (typeof format !== 'number') throw damaged(url, 'it states no format');
  throw new VarforgeError('unsupported', `${url} has format ${format}, and this Varforge reads format ${FORMAT}`, {
    hint: 'Upgrade Varforge, or publish the project again with this version.',
  });
}

function damaged(url: string, reason: string): VarforgeError {
  return new VarforgeError('unavailable', `${url} is damaged: ${reason}`, { hint: 'Publish the project again.' });
}
