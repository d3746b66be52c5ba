import { openProject } from '../../lib/adapters/files/open-project.js';
import { DEFAULT_LIMITS } from '../../lib/diagnostics/limits.js';
import { execute } from '../../lib/service/execute.js';
import { MemoryFactCache } from './memory-cache.js';
import { memoryFiles } from './memory-project.js';

/** A backend over projects in memory, each given as contents by path. */
export function memoryBackend(projects, settings = {}) {
  const limits = { ...DEFAULT_LIMITS, ...settings.limits };
  const cache = new MemoryFactCache();
  return {
    allowsReveal: true,
    openProject: async (name) => openProject(memoryFiles(projects[name], limits), () => ({ revision: name })),
    factCache: async () => cache,
    vaultPasswords: async () => [],
    ...settings,
    limits,
  };
}

/** The response to one request about `files`, whose inventory is `hosts`. A `base` is given as files too. */
export async function ask(files, { base, ...request }, settings = {}) {
  const full = { project: 'main', inventory: ['hosts'], ...(base && { base: 'base' }), ...request };
  return JSON.parse((await execute(full, memoryBackend({ main: files, base }, settings))).text());
}
