import type { S3Client } from '@aws-sdk/client-s3';
import { LRUCache } from 'lru-cache';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Limits } from '../../diagnostics/limits.js';
import type { Snapshot } from '../files/memory-files.js';
import { Bucket } from './bucket.js';
import { type S3Location, s3Url } from './location.js';
import { listPrefix, PrefixSnapshot, versionOf } from './prefix-snapshot.js';
import { archiveKey, decodePointer, pointerKey, unpackRevision } from './revision-archive.js';

const KEPT_SNAPSHOTS = 8;
const POINTER_BYTES = 4096;

/**
 * Reads projects from S3. The engine keeps its parses with the `ProjectFiles` object, so equal content gives the
 * same object for as long as it is kept here, and changed content never does.
 */
export class S3Projects {
  readonly #kept: LRUCache<string, Snapshot>;

  constructor(
    private readonly client: S3Client,
    private readonly limits: Limits,
  ) {
    this.#kept = new LRUCache({
      max: KEPT_SNAPSHOTS,
      maxSize: limits.projectBytes,
      sizeCalculation: ({ byteLength }) => Math.max(byteLength, 1),
    });
  }

  /** For a revision that is kept, the only S3 call is the one that reads the pointer. */
  async snapshot(location: S3Location): Promise<Snapshot> {
    const revision = location.revision ?? (await this.#currentRevision(location));
    return revision === undefined ? this.#plainFiles(location) : this.#revisionFiles(location, revision);
  }

  async #currentRevision(location: S3Location): Promise<string | undefined> {
    const bucket = new Bucket(this.client, location.bucket);
    const key = pointerKey(location.prefix);
    const pointer = await bucket.read(key, { maxBytes: POINTER_BYTES });
    return pointer && decodePointer(pointer, bucket.url(key));
  }

  async #revisionFiles(location: S3Location, revision: string): Promise<Snapshot> {
    const bucket = new Bucket(this.client, location.bucket);
    const key = archiveKey(location.prefix, revision);
    const url = bucket.url(key);
    const kept = this.#kept.get(url);
    if (kept) return kept;
    const archive = await bucket.read(key, { maxBytes: this.limits.projectBytes });
    if (!archive) throw new VarforgeError('not-found', `there is no revision ${revision} in ${s3Url(location)}`);
    const unpacked = await unpackRevision(archive, { revision, url }, this.limits);
    this.#kept.set(url, unpacked);
    return unpacked;
  }

  async #plainFiles(location: S3Location): Promise<Snapshot> {
    const bucket = new Bucket(this.client, location.bucket);
    const url = s3Url(location);
    const listing = await listPrefix(bucket, location.prefix, this.limits);
    if (listing.size === 0) {
      throw new VarforgeError('not-found', `there is no project in ${url}`, {
        hint: 'Upload one with `varforge publish` or `aws s3 sync`.',
      });
    }
    const kept = this.#kept.get(url);
    const earlier = kept instanceof PrefixSnapshot ? kept : undefined;
    if (earlier?.version === versionOf(listing)) return earlier;
    const snapshot = new PrefixSnapshot(bucket, listing, this.limits, earlier);
    await snapshot.prefetch();
    this.#kept.set(url, snapshot);
    return snapshot;
  }
}
