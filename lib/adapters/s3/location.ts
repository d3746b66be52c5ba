import { VarforgeError } from '../../diagnostics/errors.js';

/** A project in a bucket. */
export interface S3Location {
  readonly bucket: string;
  /** Empty, or ending in a slash. */
  readonly prefix: string;
  /** Without it, the current revision; or the plain files, if nothing was published. */
  readonly revision?: string | undefined;
}

/** Varforge's own folder in a project, on disk and in S3. It is never part of the project's files. */
export const OWN_FOLDER = '.varforge';
export const NOT_PROJECT_FILES: ReadonlySet<string> = new Set(['.git', OWN_FOLDER]);

const NAME = '[A-Za-z0-9][A-Za-z0-9._-]{0,99}';
const REVISION = '[0-9a-f]{32}';
const NAMED_PROJECT = new RegExp(`^(${NAME})(?:@(${REVISION}))?$`);
const PROJECT_PREFIX = new RegExp(`^projects/(${NAME})/$`);
const S3_URL = new RegExp(`^s3://([A-Za-z0-9][\\w.-]*)(?:/(.*?))??/*(?:@(${REVISION}))?$`);
const REVISION_ID = new RegExp(`^${REVISION}$`);

export function isS3Url(reference: string): boolean {
  return reference.startsWith('s3://');
}

export function isProjectName(reference: string): boolean {
  return NAMED_PROJECT.test(reference);
}

export function isRevisionId(text: unknown): text is string {
  return typeof text === 'string' && REVISION_ID.test(text);
}

/** `s3://bucket/prefix`, with or without `@revision`. */
export function parseS3Url(url: string): S3Location {
  const [, bucket, path, revision] = S3_URL.exec(url) ?? [];
  if (bucket === undefined) throw new VarforgeError('bad-request', `'${url}' is not of the form s3://bucket/prefix`);
  return { bucket, prefix: path ? `${path}/` : '', revision };
}

/** `name` or `name@revision`. A name is one path segment, so it cannot leave `projects/<name>/`. */
export function parseProjectName(reference: string): { name: string; revision: string | undefined } {
  const [, name, revision] = NAMED_PROJECT.exec(reference) ?? [];
  if (name !== undefined) return { name, revision };
  throw new VarforgeError('bad-request', `'${reference}' is not a project name`, {
    hint: 'Use NAME (letters, digits, dots, dashes, underscores), or NAME@REVISION as `varforge publish` prints it.',
  });
}

export function namedLocation(bucket: string, reference: string): S3Location {
  const { name, revision } = parseProjectName(reference);
  return { bucket, prefix: `projects/${name}/`, revision };
}

/** The name that a deployment on this bucket knows the project by. */
export function projectNameOf(location: S3Location): string | undefined {
  return PROJECT_PREFIX.exec(location.prefix)?.[1];
}

export function s3Url({ bucket, prefix }: S3Location): string {
  return `s3://${bucket}/${prefix}`;
}
