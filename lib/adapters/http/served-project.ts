import { realpathSync } from 'node:fs';
import { isInside } from '../../formats/project-files.js';
import { isDirectory } from '../files/directory-files.js';
import { isS3Url } from '../s3/location.js';

/** Whether a request's `project` or `base` names a folder or an S3 prefix beyond the one that is served. */
export function liesBeyond(served: string, reference: string): boolean {
  if (isS3Url(reference)) return withoutRevision(reference) !== withoutRevision(served);
  // What follows any `@` may be a revision.
  const readings = [reference, ...Array.from(reference.matchAll(/@/g), ({ index }) => reference.slice(0, index))];
  return readings
    .filter(isDirectory)
    .some((directory) => !isDirectory(served) || !isInside(realpathSync(served), realpathSync(directory)));
}

function withoutRevision(url: string): string {
  return url.replace(/\/*(?:@[\da-f]{32})?$/, '');
}
