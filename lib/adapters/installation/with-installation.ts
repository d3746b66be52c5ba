import { realpathSync } from 'node:fs';
import type { Limits } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import type { Opening } from '../../service/backend.js';
import { definedEntries, type Environment } from '../environment.js';
import { LocalInstallation } from './local-installation.js';

export interface LocalSetting {
  readonly environment: Environment;
  readonly limits: Limits;
  /** Whether the repo's code may run. */
  readonly trust: boolean;
  readonly opening: Opening | undefined;
}

/** Puts the files of a directory, or of one of its commits, within the caller's Ansible installation. */
export async function withInstallation(
  own: ProjectFiles,
  { directory: named, commit }: { readonly directory: string; readonly commit?: string },
  { environment, limits, trust, opening }: LocalSetting,
): Promise<ProjectFiles> {
  const directory = realpathSync(named);
  const env = new Map([...definedEntries(environment), ...(opening?.env ?? [])]);
  const atRevision =
    commit === undefined ? undefined : (await import('./folders-at.js')).foldersAt(directory, commit, limits);
  const installation = new LocalInstallation(own, { directory, env, limits, isTrusted: trust, atRevision });
  if (trust) {
    const { CallersAnsible } = await import('../trust/trusted-ansible.js');
    const vaultPasswords = opening?.vaultPasswords ?? [];
    installation.ansible = new CallersAnsible({ own, revision: commit, installation, limits, vaultPasswords });
  }
  return installation.files;
}
