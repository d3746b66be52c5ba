import { VarforgeError } from '../diagnostics/errors.js';
import { PlainSources } from '../facts/plain-sources.js';
import { type ProjectFiles, readText } from '../formats/project-files.js';
import { isVault } from '../formats/vault.js';
import type { Backend } from './backend.js';

/** A larger folder is no project. It is taken to have a vault, as is one that cannot be read. */
const MAX_FILES = 50_000;

const PASSED_OVER = /^(?:\.git|\.varforge|\.venv|venv|node_modules)$/;
const MAY_BE_YAML = /(?:\.ya?ml|\.json|_vars\/(?:[^/]+\/)*[^/.]+)$/;
const SIGN_OF_A_VAULT = /\$ANSIBLE_VAULT;|^vault_(?:password_file|identity_list)\b/m;

export async function readPlainSources(reference: string, backend: Backend): Promise<PlainSources> {
  const project = await unlessRefused(backend.openProject(reference));
  const paths = (await project?.withFiles(filesOf)) ?? [];
  if (!project || paths.length > MAX_FILES) return new PlainSources([], true);
  const texts: string[] = [];
  let hasVault = false;
  for (const path of paths) {
    const read = (files: ProjectFiles): [string, boolean] => [readText(files, path), files.isIgnored(path)];
    const [text, isIgnored] = (await unlessRefused(project.withFiles(read))) ?? ['', true];
    hasVault ||= SIGN_OF_A_VAULT.test(text);
    if (MAY_BE_YAML.test(path) && !isVault(text) && !isIgnored) texts.push(text);
  }
  return new PlainSources(texts, hasVault);
}

function filesOf(files: ProjectFiles): string[] {
  const folders = new Set([files.root]);
  const paths: string[] = [];
  for (const folder of folders) {
    for (const name of files.list(folder).filter((each) => !PASSED_OVER.test(each))) {
      const path = `${folder.replace(/\/$/, '')}/${name}`;
      const kind = files.kind(path);
      if (kind === 'directory') folders.add(files.realPath(path));
      else if (kind === 'file') paths.push(path);
    }
    if (paths.length > MAX_FILES) break;
  }
  return paths;
}

function unlessRefused<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (error instanceof VarforgeError && error.code !== 'unavailable') return undefined;
    throw error;
  });
}
