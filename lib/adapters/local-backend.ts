import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { VarforgeError } from '../diagnostics/errors.js';
import { limitsFromEnvironment } from '../diagnostics/limits.js';
import type { FactCache } from '../facts/cache.js';
import { retentionFromEnvironment } from '../facts/retention.js';
import type { RefreshSetup } from '../facts/source.js';
import type { ListingQuery } from '../project/inventory/listing.js';
import type { Backend, Opening, OpenProject } from '../service/backend.js';
import type { RunStore } from '../service/runs/store.js';
import { WarmRuns } from '../service/runs/warm-runs.js';
import { AwsStores } from './aws/stores.js';
import { Ec2Listings } from './ec2/ec2-listings.js';
import type { Environment } from './environment.js';
import { FileFactCache } from './facts/file-cache.js';
import { DirectoryTree, directoryFiles, isDirectory } from './files/directory-files.js';
import { openProject } from './files/open-project.js';
import { pinDirectory } from './files/pinned-tree.js';
import { withInstallation } from './installation/with-installation.js';
import { FileRunStore } from './runs/file-store.js';
import {
  isProjectName,
  isRevisionId,
  isS3Url,
  namedLocation,
  OWN_FOLDER,
  parseS3Url,
  projectNameOf,
  type S3Location,
  s3Url,
} from './s3/location.js';

type Location = S3Location | { readonly directory: string; readonly revision?: string };

/**
 * The backend of the CLI and the library. A project is a directory, `s3://bucket/prefix`, or a name in
 * `VARFORGE_BUCKET`. Each may be followed by `@revision`: git's for a directory, and a published one for the others.
 */
export function localBackend(environment: Environment, trust = false): Backend {
  const limits = limitsFromEnvironment(environment);
  const stores = new AwsStores(environment, limits);
  const ec2 = new Ec2Listings(environment);
  return {
    limits,
    allowsReveal: true,

    async openProject(reference: string, opening?: Opening): Promise<OpenProject> {
      const location = locate(reference, environment);
      const pin = opening?.pin;
      if ('bucket' in location) return stores.openProject(location, pin);
      const { directory } = location;
      const setting = { environment, limits, trust, opening };
      const revision = pin ? (pin.manifest ? undefined : pin.revision) : location.revision;
      if (revision === undefined) {
        const files = directoryFiles(directory, {
          portableRoot: opening?.portableRoot,
          manifest: pin?.manifest,
          limits,
        });
        return openProject(
          await withInstallation(files, { directory }, setting),
          () => pin ?? pinDirectory(new DirectoryTree(directory)),
        );
      }
      const { gitRevisionFiles, resolveCommit } = await import('./files/git-files.js');
      const commit = resolveCommit(directory, revision);
      const files = gitRevisionFiles(directory, commit, limits);
      return openProject(await withInstallation(files, { directory, commit }, setting), () => ({ revision: commit }));
    },

    baseOf(project: string, base: string): string {
      const isRevision = isDirectory(project) ? !isDirectory(base.split('@')[0] as string) : isRevisionId(base);
      return isRevision ? baseReference(project, base) : base;
    },

    async submodulesOf(reference: string): Promise<ReadonlyMap<string, string> | undefined> {
      const location = locate(reference, environment);
      if ('bucket' in location) return undefined;
      return (await import('./files/submodules.js')).submoduleCommits(location.directory, location.revision);
    },

    async factCache(reference: string, scope: string): Promise<FactCache> {
      const location = locate(reference, environment);
      if (environment.VARFORGE_FACT_TABLE) return stores.factCache(factProject(location, environment), scope);
      const retention = retentionFromEnvironment(environment);
      return new FileFactCache({ directory: ownDirectory(location, 'facts'), scope, retention });
    },

    async runStore(reference: string): Promise<RunStore> {
      const location = locate(reference, environment);
      if (environment.VARFORGE_RUN_TABLE) return stores.runStore(factProject(location, environment));
      return new FileRunStore(ownDirectory(location, 'runs'));
    },

    warmRuns: new WarmRuns(),

    async refreshSetup(reference: string, scope: string): Promise<RefreshSetup> {
      const { refreshSetup } = await import('./facts/refresh-sources.js');
      const project = factProject(locate(reference, environment), environment);
      return refreshSetup({ environment, limits, project, scope });
    },

    list(query: ListingQuery, listingId: string | undefined): Promise<string> {
      return query.kind === 'ec2' ? ec2.list(query, listingId) : query.run();
    },

    async vaultPasswords(): Promise<readonly string[]> {
      return [];
    },
  };
}

/** What a person means by BASE in `varforge diff BASE`: a project of its own, or else a revision of `project`. */
export function baseReference(project: string, base: string): string {
  if (isS3Url(base) || isDirectory(base) || base.startsWith(`${project}@`) || /@[\da-f]{32}$/.test(base)) return base;
  if (isDirectory(project)) return `${project}@${base}`;
  // A published project: `base` is a bare revision, or the project's name for the current revision.
  return isRevisionId(base) ? `${project.replace(/@[^/]*$/, '')}@${base}` : base;
}

function locate(reference: string, { VARFORGE_BUCKET: bucket }: Environment): Location {
  if (isS3Url(reference)) return parseS3Url(reference);
  if (isDirectory(reference)) return { directory: reference };
  // Both a directory's name and a git revision may hold an `@`, so the disk decides where the one ends.
  for (const { index } of reference.matchAll(/@/g)) {
    const directory = reference.slice(0, index);
    if (isDirectory(directory)) return { directory, revision: reference.slice(index + 1) };
  }
  if (bucket && isProjectName(reference)) return namedLocation(bucket, reference);
  throw new VarforgeError('not-found', `there is no project directory '${reference}'`);
}

/** Names the project in a table that others share. `projects/<name>` in S3 has the facts that a deployment sees. */
function factProject(location: Location, environment: Environment): string {
  if (environment.VARFORGE_FACT_PROJECT) return environment.VARFORGE_FACT_PROJECT;
  if ('directory' in location) return realpathSync(location.directory);
  const inOwnBucket = location.bucket === (environment.VARFORGE_BUCKET || location.bucket);
  return (inOwnBucket && projectNameOf(location)) || s3Url(location);
}

/** A project in S3 has no folder here, so the working directory holds its facts and runs. */
function ownDirectory(location: Location, name: 'facts' | 'runs'): string {
  if ('directory' in location) return resolve(location.directory, OWN_FOLDER, name);
  return resolve(OWN_FOLDER, `s3-${name}`, encodeURIComponent(s3Url(location)));
}
