import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { isInside } from '../../formats/project-files.js';
import { writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Project } from '../project.js';

const REQUIREMENTS_FILE = /(?:requirements|galaxy|^roles|^dependencies|^ansible[-_]?roles).*\.ya?ml$/i;
const SKIPPED_FOLDER = /^(?:\..*|node_modules|venv|files|templates|tasks|(?:group|host)_vars|ansible_collections)$/;
const DEEPEST_FOLDER = 6;

export function isRequirementsFile(path: string): boolean {
  return REQUIREMENTS_FILE.test(posix.basename(path)) || /requirements$/.test(posix.dirname(path));
}

function requirementsFiles(files: ProjectFiles, folder: string, depth: number): string[] {
  return files.list(folder).flatMap((name) => {
    const path = posix.join(folder, name);
    if (files.kind(path) === 'file') return isRequirementsFile(path) ? path : [];
    return depth < DEEPEST_FOLDER && !SKIPPED_FOLDER.test(name) ? requirementsFiles(files, path, depth + 1) : [];
  });
}

/** As `ansible-galaxy` names the folder: after `src,version,name`, or else after the last step of a URL. */
export function installedName(spec: string): string {
  const [src = '', , name] = spec.split(',').map((part) => part.trim());
  return name || posix.basename(src.replace(/^.*:/, '')).replace(/\.(?:git|tar\.gz)$/, '');
}

function namesIn(project: Project, path: string, visited: Set<string>): string[] {
  if (visited.has(path) || project.files.kind(path) !== 'file') return [];
  visited.add(path);
  let data: Value;
  try {
    data = project.loadData(path).value;
  } catch (error) {
    // Its name only suggested that it is a requirements file.
    if (error instanceof VarforgeError || error instanceof UnknownValue) return [];
    throw error;
  }
  const entries = data instanceof Dict ? data.get('roles') : data;
  return (Array.isArray(entries) ? entries : []).flatMap((entry) => {
    const field = (key: string): string | undefined =>
      entry instanceof Dict ? writtenText(entry.get(key)) : undefined;
    const included = field('include');
    if (included) return namesIn(project, posix.resolve(posix.dirname(path), included), visited);
    const spec = writtenText(entry) ?? field('name') ?? field('role') ?? field('src');
    return spec === undefined ? [] : [spec, installedName(spec)];
  });
}

/** The roles that the project's requirements files would install. */
export function requiredRoles(project: Project): ReadonlySet<string> {
  return project.keep('required roles', () => {
    const visited = new Set<string>();
    return new Set(
      requirementsFiles(project.files, project.files.root, 0).flatMap((path) => namesIn(project, path, visited)),
    );
  });
}

/** The required role that would be installed at or above a path, and is not. */
export function absentRoleAt(project: Project, path: string): string | undefined {
  const { files, config } = project;
  const folders = project.keep('role folders', () =>
    [posix.join(files.root, 'roles'), ...config.get('DEFAULT_ROLES_PATH')]
      .map((folder) => posix.resolve(files.root, folder))
      .filter((folder) => isInside(files.root, folder)),
  );
  const home = folders.find((folder) => path.startsWith(`${folder}/`));
  const name = home && path.slice(home.length + 1).split('/', 1)[0];
  if (!name || folders.some((folder) => files.kind(`${folder}/${name}`))) return undefined;
  return requiredRoles(project).has(name) ? name : undefined;
}
