import { VarforgeError } from '../../diagnostics/errors.js';
import { limitsFromEnvironment } from '../../diagnostics/limits.js';
import { type Environment, requiredSetting } from '../environment.js';
import { Bucket, s3Client } from '../s3/bucket.js';
import { isS3Url, namedLocation, parseS3Url, s3Url } from '../s3/location.js';
import { archiveKey, encodePointer, packRevision, pointerKey } from '../s3/revision-archive.js';
import { type InstalledOptions, selectInstalled } from './installed.js';
import type { LeftOut } from './repo-walk.js';
import { selectFiles } from './select-files.js';

export interface PublishOptions extends InstalledOptions {
  /** False uploads the revision but leaves the pointer, as a pull request's job should. */
  readonly makeCurrent?: boolean | undefined;
}

export interface Publication {
  readonly revision: string;
  /** What a request names as its `project` to get exactly this revision. */
  readonly reference: string;
  readonly current: boolean;
  readonly files: number;
  /** Compressed. */
  readonly bytes: number;
  /** The roles and collections that were taken from outside the project, by their folders on this machine. */
  readonly installed: readonly string[];
  readonly leftOut: readonly LeftOut[];
}

/**
 * Uploads a directory as one revision, and only then moves the pointer, so that no request sees half an upload.
 * @param destination `s3://bucket/prefix`, or the name of a project in `VARFORGE_BUCKET`.
 */
export async function publish(
  directory: string,
  destination: string,
  environment: Environment,
  options: PublishOptions = {},
): Promise<Publication> {
  const location = isS3Url(destination)
    ? parseS3Url(destination)
    : namedLocation(requiredSetting(environment, 'VARFORGE_BUCKET'), destination);
  if (location.revision)
    throw new VarforgeError('bad-request', 'a revision is named by its content, and cannot be chosen');
  const limits = limitsFromEnvironment(environment);
  const { members: own, ignored, leftOut } = selectFiles(directory, environment, limits, options);
  const installed = selectInstalled(directory, own, { environment, limits, options });
  const members = [...own, ...installed.members];
  const files = members.filter(({ type }) => type === 'file').length;
  if (files === 0) {
    const hint = leftOut.length > 0 ? 'Add its files to git, or name them with --include.' : undefined;
    throw new VarforgeError('not-found', `'${directory}' has no files to publish`, { hint });
  }
  const { revision, archive } = await packRevision(members, limits, ignored);
  const bucket = new Bucket(s3Client(environment), location.bucket);
  const current = options.makeCurrent ?? true;
  try {
    // A pull request's job may only add revisions. What becomes current is written anew, whatever such a job put there.
    await bucket[current ? 'write' : 'writeIfAbsent'](
      archiveKey(location.prefix, revision),
      archive,
      'application/gzip',
    );
    if (current) await bucket.write(pointerKey(location.prefix), encodePointer(revision), 'application/json');
  } finally {
    bucket.client.destroy();
  }
  const project = isS3Url(destination) ? s3Url(location).replace(/\/$/, '') : destination;
  return {
    revision,
    reference: `${project}@${revision}`,
    current,
    files,
    bytes: archive.length,
    installed: installed.folders,
    leftOut,
  };
}
