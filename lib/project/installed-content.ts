import { posix } from 'node:path';
import type { ProjectFiles } from '../formats/project-files.js';

const ROLE_PARTS = ['tasks', 'handlers', 'defaults', 'meta'];

/** Whether a folder holds a role or collection that was fetched from elsewhere, as ansible-galaxy does it. */
export function isInstalledContent(files: ProjectFiles, folder: string): boolean {
  if (/\/ansible_collections\/\w+\/\w+$/.test(folder)) return true;
  if (files.kind(posix.join(folder, 'meta/.galaxy_install_info'))) return true;
  return files.isIgnored(folder) && ROLE_PARTS.some((part) => files.kind(posix.join(folder, part)) === 'directory');
}
