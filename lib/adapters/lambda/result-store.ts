import { randomUUID } from 'node:crypto';
import { GetObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { type ResponseBody, respondWith } from '../../service/protocol/response-body.js';
import { callAws } from '../aws/clients.js';
import { Bucket } from '../s3/bucket.js';

/** Short, since the link needs no credentials and dies with the function's own anyway. */
const LINK_SECONDS = 15 * 60;

/**
 * Puts an answer where the bucket's lifecycle rule expires it, and answers with a link to it.
 * @param folder Those of runs are kept apart, since readers may be allowed into `results/`.
 */
export async function storeResult(
  answer: ResponseBody,
  client: S3Client,
  bucket: string,
  folder: 'results/' | 'run-results/',
): Promise<ResponseBody> {
  const key = `${folder}${randomUUID()}.json`;
  await new Bucket(client, bucket).write(key, Buffer.concat(answer.chunks), 'application/json');
  const resultUrl = await callAws('sign a link to the answer', () =>
    getSignedUrl(client, new GetObjectCommand({ Bucket: bucket, Key: key }), { expiresIn: LINK_SECONDS }),
  );
  return respondWith({ resultUrl, resultKey: key });
}
