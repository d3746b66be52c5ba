import type { Limits } from '../diagnostics/limits.js';
import type { FactCache } from '../facts/cache.js';
import type { RefreshSetup } from '../facts/source.js';
import type { EntryKind, ProjectFiles } from '../formats/project-files.js';
import type { ListingQuery } from '../project/inventory/listing.js';
import type { RunStore } from './runs/store.js';
import type { WarmRuns } from './runs/warm-runs.js';

/** What a directory held at one time: the entries of each folder, by the folder's path. */
export interface Manifest {
  /** Epoch milliseconds. */
  readonly time: number;
  readonly folders: Readonly<Record<string, readonly (readonly [string, ManifestEntry])[]>>;
}

/** A file has a digest, or where that would take too long, its time of change. */
export type ManifestEntry = ({ readonly type: EntryKind } | { readonly type: 'link'; readonly target: string }) & {
  readonly size?: number;
  readonly mode?: number;
  readonly sha256?: string;
  readonly changedAt?: number;
};

/** With this, a project can be opened again as it was. */
export interface Pin {
  readonly revision: string;
  /** For a directory, which keeps no revisions of its own. */
  readonly manifest?: Manifest | undefined;
}

export interface OpenProject {
  pin(): Pin;
  /**
   * Runs synchronous `work` on one consistent view of the files. Where files are fetched on demand, a miss
   * unwinds `work` and it runs again, so it must start from nothing each time.
   */
  withFiles<T>(work: (files: ProjectFiles) => T): Promise<T>;
}

/** What a request says about how its project is opened. */
export interface Opening {
  /** Presents a directory under `/project`, as both sides of a `diff` need. */
  readonly portableRoot: boolean;
  /** What cannot be given as it was then is a `conflict`. */
  readonly pin?: Pin | undefined;
  /** It may name folders of roles and collections, so it counts only where the request may see secrets too. */
  readonly env?: ReadonlyMap<string, string> | undefined;
  /** For the caller's own Ansible, if that is trusted to run. */
  readonly vaultPasswords?: readonly string[];
}

/** Hears how far long work has come. It is called often, from synchronous code. */
export type OnProgress = (unit: 'host' | 'task', number: number, total?: number) => void;

/** What differs between the CLI, the library and a deployment. Operations do all their I/O through it. */
export interface Backend {
  readonly limits: Limits;
  /** Epoch milliseconds by which the answer must be made. */
  readonly deadline?: number | undefined;
  /** Whether a request may see secrets in clear, or send templates that read them. */
  readonly allowsReveal: boolean;
  /** Evaluates every template afresh for every host, which is what sharing is tested against. */
  readonly sharesNothing?: boolean | undefined;
  readonly onProgress?: OnProgress | undefined;
  /** @param reference A request's `project` or `base`. */
  openProject(reference: string, opening?: Opening): Promise<OpenProject>;
  /** Spells out a `base` that is only a revision of `project`. */
  baseOf?(project: string, base: string): string;
  /** The commit of each submodule, by its path. Nothing for a project that git does not hold. */
  submodulesOf?(reference: string): Promise<ReadonlyMap<string, string> | undefined>;
  /** Every revision of a project has the same facts. */
  factCache(reference: string, scope: string): Promise<FactCache>;
  /** Every revision of a project has the same runs. */
  runStore(reference: string): Promise<RunStore>;
  readonly warmRuns: WarmRuns;
  /** Where `facts.refresh` reads from. */
  refreshSetup(reference: string, scope: string): Promise<RefreshSetup>;
  /**
   * Lists a live inventory, as JSON text.
   * @param listingId Where several processes answer, all that are given the same id must get the same listing.
   */
  list(query: ListingQuery, listingId: string | undefined): Promise<string>;
  /** Tried after the request's own. */
  vaultPasswords(reference: string): Promise<readonly string[]>;
}
