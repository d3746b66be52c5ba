import { type _Object, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type FactFileOptions, isStrayFile, readFactFile } from '../../facts/fact-file.js';
import type { Delivery, FactSource, HostAddresses } from '../../facts/source.js';
import { callAws } from '../aws/clients.js';
import type { Bucket } from '../s3/bucket.js';

export interface DropFolderOptions extends FactFileOptions {
  readonly bucket: Bucket;
  /** Ends in a slash. */
  readonly folder: string;
  readonly maxBytes: number;
}

/** Fact files that someone uploads to S3, at any depth. They are only read, so a refresh can always be repeated. */
export class DropFolder implements FactSource {
  constructor(private readonly options: DropFolderOptions) {}

  async deliveries(hosts: HostAddresses): Promise<Delivery[]> {
    const { bucket, folder } = this.options;
    const objects = await callAws(`list ${bucket.url(folder)}`, () => this.#objects());
    return (
      objects
        .map(({ Key = '', LastModified }) => ({ path: Key.slice(folder.length), modifiedAt: Number(LastModified) }))
        .filter(({ path }) => !isStrayFile(path))
        // Newest first: a run that meets its deadline has then left out what earlier runs most likely stored.
        .sort((left, right) => right.modifiedAt - left.modifiedAt)
        .map(({ path, modifiedAt }) => this.#delivery(path, modifiedAt, hosts))
    );
  }

  async #objects(): Promise<_Object[]> {
    const { bucket, folder } = this.options;
    const objects: _Object[] = [];
    for await (const page of paginateListObjectsV2(
      { client: bucket.client },
      { Bucket: bucket.name, Prefix: folder },
    )) {
      objects.push(...(page.Contents ?? []));
    }
    return objects;
  }

  #delivery(path: string, modifiedAt: number, hosts: HostAddresses): Delivery {
    const { bucket, folder, maxBytes, prefix } = this.options;
    return {
      origin: path,
      receivedAt: modifiedAt,
      async open() {
        const content = await bucket.read(folder + path, { maxBytes });
        if (!content)
          throw new VarforgeError('not-found', `${bucket.url(folder + path)} was removed during the refresh`);
        const observation = readFactFile({ path, content, modifiedAt }, { prefix });
        return hosts.has(observation.host) ? observation : undefined;
      },
    };
  }
}
