import { posix } from 'node:path';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { sourceOfKey } from '../../formats/source-values.js';
import { decodeText } from '../../formats/text-file.js';
import { Dict } from '../../python/dict.js';
import { isTruthy } from '../../python/protocols.js';
import { toText } from '../../python/text.js';
import type { Project } from '../project.js';
import { inClear, secretByName, whollySecret } from '../secret-names.js';
import { applyConstructed, type Evaluate } from './constructed.js';
import { readIniSource } from './ini-source.js';
import type { Inventory } from './inventory.js';
import { SourceWriter } from './source-writer.js';
import { readTomlSource } from './toml-source.js';
import { readTreeSource } from './tree-source.js';

interface Loading {
  readonly project: Project;
  readonly inventory: Inventory;
  readonly evaluate: Evaluate;
}

const FIRST_CONTENT_LINE = /^[ \t]*[^\s#].*/m;
/** A first line with which a YAML mapping can start. It spares a large INI file the YAML parser. */
const MAPPING_START = /^\s*(?:---|[%{?&!`])|^(?!\s*\[).*:(?:\s|$)/;
const CONSTRUCTED = /^(?:ansible\.(?:builtin|legacy)\.)?constructed$/;
const EXPORT_HINT = 'Save the output of `ansible-inventory --list --yaml` in the project, and name that file.';

export function readSourceFile(path: string, loading: Loading): void {
  const { project, inventory } = loading;
  const { value: bytes, secret, isOnlyIgnored } = project.readBytes(path);
  const marking = secret ? (isOnlyIgnored ? secretByName : whollySecret) : inClear;
  const writer = new SourceWriter(inventory, project, path, marking);
  if (secret) inventory.isReusable = false;
  try {
    locating(writer.sourceAt(1), () => readText(decodeText(bytes, writer.shownPath), path, writer, loading));
  } catch (error) {
    if (!secret || !(error instanceof VarforgeError) || (isOnlyIgnored && error.code !== 'syntax')) throw error;
    // The message may quote a secret.
    throw new VarforgeError(error.code, 'this secret file is not a valid inventory', { source: error.source });
  }
}

/** Ansible tries its formats in turn, so a file's ending does not settle which one it has. */
function readText(text: string, path: string, writer: SourceWriter, loading: Loading): void {
  const { config, files } = loading.project;
  const ending = posix.extname(path);
  if (text.startsWith('#!') && (files.isExecutable(path) || !['', '.ini', '.yml', '.yaml'].includes(ending))) {
    throw new VarforgeError('unsupported', 'this is an inventory script, and no code is run', { hint: EXPORT_HINT });
  }
  const mayBeYaml = ending === '' || config.get('YAML_FILENAME_EXTENSIONS').includes(ending);
  const startsAsYaml = MAPPING_START.test(FIRST_CONTENT_LINE.exec(text)?.[0] ?? '');
  if (ending === '.toml') readTomlSource(text, writer);
  else if (mayBeYaml && startsAsYaml) readYamlOrIni(text, path, writer, loading);
  else readIniSource(text, writer);
}

function readYamlOrIni(text: string, path: string, writer: SourceWriter, loading: Loading): void {
  const data = attempt(() => loading.project.loadData(path).value);
  if (data instanceof Dict && data.size > 0) {
    readMapping(data, writer, loading);
  } else if (attempt(() => readIniSource(text, writer)) instanceof VarforgeError) {
    // It starts as YAML does, so YAML's complaint is the useful one.
    throw data instanceof VarforgeError
      ? data
      : new VarforgeError('type', 'a YAML inventory must be a dictionary of groups');
  }
}

function readMapping(data: Dict, writer: SourceWriter, { evaluate }: Loading): void {
  const plugin = data.get('plugin') ?? null;
  if (!isTruthy(plugin)) readTreeSource(data, writer);
  else if (CONSTRUCTED.test(toText(plugin))) applyConstructed(data, writer, evaluate);
  else {
    const source = sourceOfKey(data, 'plugin');
    throw new VarforgeError('unsupported', `the inventory plugin '${toText(plugin)}' is not supported`, {
      source,
      hint: EXPORT_HINT,
    });
  }
}

function attempt<T>(work: () => T): T | VarforgeError {
  try {
    return work();
  } catch (error) {
    if (error instanceof VarforgeError && error.code !== 'limit') return error;
    throw error;
  }
}
