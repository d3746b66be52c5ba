import type { Fleet } from '../../hosts/fleet.js';
import type { CauseFinder } from './causes.js';
import type { ChangedFiles } from './changed-files.js';
import type { Changes } from './changes.js';
import type { Fingerprints } from './fingerprint.js';
import type { Sides } from './sides.js';

/** What the parts of the diff of one inventory share. */
export interface Comparison {
  /** No task has run in them. */
  readonly fleets: Sides<Fleet>;
  readonly changedFiles: ChangedFiles;
  readonly changes: Changes;
  readonly causes: CauseFinder;
  readonly fingerprints: Fingerprints;
}
