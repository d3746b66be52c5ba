import { GetObjectCommand, PutObjectCommand, paginateListObjectsV2, S3Client } from '@aws-sdk/client-s3';
import { VarforgeError } from '../../diagnostics/errors.js';
import { callAws, clientConfig, httpStatusOf } from '../aws/clients.js';
import type { Environment } from '../environment.js';

export interface ListedObject {
  readonly key: string;
  /** Opaque: it is no MD5 under KMS or for a multipart upload. */
  readonly etag: string;
  readonly size: number;
}

export interface ReadOptions {
  readonly maxBytes: number;
  /** Read only this version of the object. */
  readonly etag?: string;
}

export function s3Client(environment: Environment): S3Client {
  return new S3Client({ ...clientConfig('S3', environment), followRegionRedirects: true });
}

export class Bucket {
  constructor(
    readonly client: S3Client,
    readonly name: string,
  ) {}

  /** Nothing if there is no such object, or if it no longer has the given ETag. */
  read(key: string, { maxBytes, etag }: ReadOptions): Promise<Uint8Array | undefined> {
    return callAws(`read ${this.url(key)}`, async () => {
      try {
        const command = new GetObjectCommand({ Bucket: this.name, Key: key, IfMatch: etag });
        const { Body, ContentLength = 0 } = await this.client.send(command);
        if (ContentLength <= maxBytes) return await Body?.transformToByteArray();
        await Body?.transformToWebStream().cancel();
        throw new VarforgeError('limit', `${this.url(key)} holds more than ${maxBytes.toLocaleString('en-US')} bytes`);
      } catch (error) {
        if ((error as Error).name === 'NoSuchKey' || httpStatusOf(error) === 412) return undefined;
        throw error;
      }
    });
  }

  async write(key: string, body: Uint8Array, contentType: string): Promise<void> {
    const command = new PutObjectCommand({ Bucket: this.name, Key: key, Body: body, ContentType: contentType });
    await callAws(`write ${this.url(key)}`, () => this.client.send(command));
  }

  /** As `write`, but an object that is there already stays as it is. */
  async writeIfAbsent(key: string, body: Uint8Array, contentType: string): Promise<void> {
    const input = { Bucket: this.name, Key: key, Body: body, ContentType: contentType, IfNoneMatch: '*' };
    await callAws(`write ${this.url(key)}`, async () => {
      try {
        await this.client.send(new PutObjectCommand(input));
      } catch (error) {
        if (httpStatusOf(error) !== 412) throw error;
      }
    });
  }

  /** `visit` may throw, to end a listing that has grown too long. */
  list(prefix: string, visit: (object: ListedObject) => void): Promise<void> {
    return callAws(`list ${this.url(prefix)}`, async () => {
      for await (const page of paginateListObjectsV2({ client: this.client }, { Bucket: this.name, Prefix: prefix })) {
        for (const { Key = '', ETag = '', Size = 0 } of page.Contents ?? [])
          visit({ key: Key, etag: ETag, size: Size });
      }
    });
  }

  url(key: string): string {
    return `s3://${this.name}/${key}`;
  }
}
