import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isDirectory } from '../adapters/files/directory-files.js';
import { checkLimit } from '../diagnostics/budget.js';
import { AnsibleConfig } from '../formats/ansible-config.js';
import { isInside } from '../formats/project-files.js';
import { isPassedOver } from '../project/inventory/index.js';
import { locateFile, pathInProject, readNamedFile } from './named-files.js';
import type { CompileOptions } from './options.js';

type Options = Pick<CompileOptions, 'inventory' | 'project'>;

interface InventoryFields {
  readonly inventory?: string[];
  readonly inventoryFiles?: { name: string; text: string }[];
}

const VARS_FOLDERS = ['group_vars', 'host_vars'];

/** The path of a source that the project does not hold. Of a published project, any plain relative name is its own. */
function outsidePath(source: string, project: string): string | undefined {
  const isLocal = isDirectory(project);
  if (!isLocal && !isAbsolute(source) && !/^(?:\.\.|~)\//.test(source)) return undefined;
  const path = resolve(
    isLocal && existsSync(resolve(project, source)) ? resolve(project, source) : locateFile(source, project),
  );
  if (!existsSync(path)) return undefined;
  // The pipe of `-i <(command)` has no real path.
  const isPipe = statSync(path).isFIFO();
  return isLocal && !isPipe && isInside(realpathSync(project), realpathSync(path)) ? undefined : path;
}

function filesUnder(path: string, isWanted: (name: string) => boolean, depth = 0): string[] {
  if (!isDirectory(path)) return existsSync(path) ? [path] : [];
  checkLimit('nesting', depth);
  return readdirSync(path)
    .filter(isWanted)
    .flatMap((name) => filesUnder(join(path, name), isWanted, depth + 1));
}

/** A source's own files, and the variables files that Ansible reads beside it. */
function filesOfSource(path: string): string[] {
  const defaults = new AnsibleConfig(undefined, '/', new Map());
  const folder = isDirectory(path) ? path : dirname(path);
  const isVarsFile = (name: string): boolean => !/^\.|~$/.test(name);
  return [
    ...filesUnder(path, (name) => !isPassedOver(defaults, name)),
    ...VARS_FOLDERS.flatMap((name) => filesUnder(join(folder, name), isVarsFile)),
  ];
}

/** The sources that `-i` or the environment names. Those outside the project go with the request. */
export function inventoryFields({ inventory, project }: Options): InventoryFields {
  const sources = inventory ?? process.env.ANSIBLE_INVENTORY?.split(',').filter(Boolean);
  if (!sources) return {};
  const outside = sources.map((source) => outsidePath(source, project));
  const names = new Set(outside.flatMap((path) => (path === undefined ? [] : filesOfSource(path))));
  return {
    inventory: sources.map((source, index) => outside[index] ?? pathInProject(source, project)),
    ...(names.size > 0 && { inventoryFiles: [...names].map((name) => ({ name, text: readNamedFile(name, project) })) }),
  };
}
