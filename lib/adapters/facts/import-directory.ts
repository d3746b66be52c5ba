import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { DEFAULT_LIMITS, type Limits, limitExceeded } from '../../diagnostics/limits.js';
import type { FactCache } from '../../facts/cache.js';
import { type FactFileOptions, isStrayFile, readFactFile } from '../../facts/fact-file.js';
import { refreshFrom } from '../../facts/refresh.js';
import type { Delivery, RefreshOptions } from '../../facts/source.js';
import type { SourceReport } from '../../facts/source-report.js';
import { onDisk } from '../files/on-disk.js';

export interface ImportOptions extends FactFileOptions, Omit<RefreshOptions, 'isRefresh'> {
  /** Passes over the file of a host that is not among the `machines`. */
  readonly onlyListed?: boolean | undefined;
  readonly limits?: Limits | undefined;
}

/** Stores the facts of every file in `directory`. They last from when the file was written. */
export async function importFacts(directory: string, cache: FactCache, options: ImportOptions): Promise<SourceReport> {
  const names = onDisk(directory, () => readdirSync(directory, { withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && !isStrayFile(entry.name))
    .map(({ name }) => name)
    .sort();
  if (names.length === 0) {
    throw new VarforgeError('not-found', `there are no fact files in ${directory}`, {
      hint: 'Name the folder that `ansible -m setup --tree` or the jsonfile cache wrote.',
    });
  }
  const deliveries = names.map((name) => fileDelivery(directory, name, options));
  return refreshFrom(async () => deliveries, cache, { ...options, isRefresh: false });
}

function fileDelivery(directory: string, name: string, options: ImportOptions): Delivery {
  const { prefix, onlyListed, machines, limits = DEFAULT_LIMITS } = options;
  const path = join(directory, name);
  return {
    origin: name,
    async open() {
      const stats = onDisk(path, () => statSync(path));
      if (!stats.isFile()) throw new VarforgeError('not-found', `${path} is not a regular file`);
      if (stats.size > limits.fileBytes) throw limitExceeded('fileBytes', limits);
      const content = onDisk(path, () => readFileSync(path));
      // A file dated in the future would otherwise outrank every update until then.
      const modifiedAt = Math.min(stats.mtimeMs, Date.now());
      const observation = readFactFile({ path: name, content, modifiedAt }, { prefix });
      return onlyListed && !machines?.has(observation.host) ? undefined : { ...observation, receivedAt: modifiedAt };
    },
  };
}
