import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { isDirectory } from '../adapters/files/directory-files.js';
import { onDisk } from '../adapters/files/on-disk.js';
import { checkRoomForText } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { isInside } from '../formats/project-files.js';
import { decodeText } from '../formats/text-file.js';
import { loadData } from '../formats/yaml/index.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';

const STANDARD_INPUT = 0;

/** A file for the command itself to read: beside the user, or else in the project. */
export function locateFile(name: string, project: string): string {
  const path = name.replace(/^~(?=\/)/, homedir);
  return existsSync(path) || !existsSync(resolve(project, path)) ? path : resolve(project, path);
}

/** `-` is standard input. */
export function readNamedFile(name: string, project: string): string {
  const bytes = onDisk(name, () => readFileSync(name === '-' ? STANDARD_INPUT : locateFile(name, project)));
  checkRoomForText(bytes.length, name);
  return decodeText(bytes, name);
}

/** JSON or YAML, whose text is never a template. */
export function readNamedData(name: string, project: string): Value {
  return loadData(readNamedFile(name, project), { path: name, trusted: false });
}

/** A host's facts, whether or not they are inside the whole result of `setup`. */
export function unwrappedFacts(given: Value): Value {
  return (given instanceof Dict && given.get('ansible_facts')) || given;
}

/** Facts by host. */
export function readNamedFacts(name: string, project: string): Value {
  if (isDirectory(locateFile(name, project))) {
    throw new VarforgeError('bad-request', `${name} is a folder`, {
      hint: `Read it with \`varforge facts import ${name}\`.`,
    });
  }
  const data = readNamedData(name, project);
  if (!(data instanceof Dict) || data.has('ansible_facts')) {
    throw new VarforgeError('bad-request', `${name} must hold facts by host`, {
      hint: 'Write `HOST: {ansible_os_family: Debian}`.',
    });
  }
  return new Dict(data.entries().map(([host, facts]) => [host, unwrappedFacts(facts)]));
}

/** A path in the project, which a shell's completion may have spelt from the working directory. */
export function pathInProject(name: string, project: string): string {
  if (!isDirectory(project) || (!isAbsolute(name) && existsSync(join(project, name)))) return name;
  return existsSync(name) && isInside(resolve(project), resolve(name)) ? relative(project, name) || '.' : name;
}
