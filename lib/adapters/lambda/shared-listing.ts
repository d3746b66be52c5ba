import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { VarforgeError } from '../../diagnostics/errors.js';
import { callAws, httpStatusOf } from '../aws/clients.js';
import { Bucket } from '../s3/bucket.js';

/** S3 answers 409 while another conditional write of the key is under way, which may yet fail. */
const ATTEMPTS = 5;
const PAUSE_MILLISECONDS = 200;

/**
 * The one listing of all invocations that give the same `name`: the first to be written stands.
 * The bucket's lifecycle rule expires it with the results.
 */
export async function sharedListing(
  name: string,
  client: S3Client,
  bucketName: string,
  list: () => Promise<string>,
): Promise<string> {
  const bucket = new Bucket(client, bucketName);
  const key = `results/listing-v1-${createHash('sha256').update(name).digest('hex')}.json.gz`;
  let own: string | undefined;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const stored = await bucket.read(key, { maxBytes: Number.POSITIVE_INFINITY });
    if (stored) return gunzipSync(stored).toString();
    own ??= await list();
    if (await create(key, gzipSync(own), bucket)) return own;
    await new Promise((resolve) => setTimeout(resolve, attempt * PAUSE_MILLISECONDS));
  }
  throw new VarforgeError('unavailable', 'the shards could not agree on one listing of the inventory');
}

function create(key: string, body: Uint8Array, bucket: Bucket): Promise<boolean> {
  return callAws(`write ${bucket.url(key)}`, async () => {
    try {
      await bucket.client.send(new PutObjectCommand({ Bucket: bucket.name, Key: key, Body: body, IfNoneMatch: '*' }));
      return true;
    } catch (error) {
      if (httpStatusOf(error) === 412 || httpStatusOf(error) === 409) return false;
      throw error;
    }
  });
}
