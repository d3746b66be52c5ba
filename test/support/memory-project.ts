import { IgnoredFiles } from '../../lib/adapters/files/ignored-files.js';
import { MemoryTree } from '../../lib/adapters/files/memory-files.js';
import { DEFAULT_LIMITS } from '../../lib/diagnostics/limits.js';

/** A project under `/project`, from contents by relative path. */
export function memoryFiles(contents: Record<string, string | Uint8Array>, limits = DEFAULT_LIMITS) {
  const tree = new MemoryTree(limits);
  for (const [path, content] of Object.entries(contents)) tree.addBytes(path, Buffer.from(content));
  tree.ignored = new IgnoredFiles(tree);
  return tree.toFiles();
}
