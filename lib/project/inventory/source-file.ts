import { posix } from 'node:path';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import type { TrustedAnsible } from '../../formats/installation.js';
import { sourceOfKey } from '../../formats/source-values.js';
import { decodeText, startsAsProgram } from '../../formats/text-file.js';
import { Dict } from '../../python/dict.js';
import { isTruthy } from '../../python/protocols.js';
import { toText } from '../../python/text.js';
import type { Project } from '../project.js';
import { inClear, secretByName, whollySecret, withoutPassword } from '../secret-names.js';
import { readThroughAnsible } from './ansible-source.js';
import { readEc2Source } from './aws-ec2/index.js';
import { applyConstructed, type Evaluate } from './constructed.js';
import { type EnabledPlugins, pluginName } from './enabled-plugins.js';
import { readIniSource } from './ini-source.js';
import type { Inventory } from './inventory.js';
import type { List } from './listing.js';
import { NeedsAnsible } from './needs-ansible.js';
import { SourceWriter } from './source-writer.js';
import { readTomlSource } from './toml-source.js';
import { readTreeSource } from './tree-source.js';

export interface SourceServices {
  readonly evaluate: Evaluate;
  readonly list: List;
}

interface Loading extends SourceServices {
  /** The one that holds the file: the repo, or the files that the request brought. */
  readonly project: Project;
  readonly inventory: Inventory;
  readonly enabled: EnabledPlugins;
  readonly ansible: TrustedAnsible | undefined;
}

const FIRST_CONTENT_LINE = /^[ \t]*[^\s#].*/m;
/** A first line with which a YAML mapping can start. It spares a large INI file the YAML parser. */
const MAPPING_START = /^\s*(?:---|[%{?&!`])|^(?!\s*\[).*:(?:\s|$)/;
/** These tell of AWS, and quote nothing of the file. */
const OF_LISTING = ['forbidden', 'unavailable'];

export function readSourceFile(path: string, loading: Loading): void {
  const { project, inventory, ansible } = loading;
  const { value: bytes, secret, isOnlyIgnored } = project.readBytes(path);
  const marked = secret ? (isOnlyIgnored ? secretByName : whollySecret) : inClear;
  const writer = new SourceWriter(inventory, project, path, marked);
  if (secret) inventory.isReusable = false;
  const read = (): void => {
    try {
      readBytes(bytes, path, writer, loading);
    } catch (error) {
      if (!(error instanceof NeedsAnsible)) throw error;
      if (!ansible) throw error.refusal;
      readThroughAnsible({ path, bytes: project.files.read(path) }, writer, ansible, loading.list);
    }
  };
  try {
    locating(writer.sourceAt(1), read);
  } catch (error) {
    if (error instanceof VarforgeError && !secret) throw withoutPassword(error, bytes);
    const mayQuote =
      error instanceof VarforgeError &&
      (error.code === 'syntax' || (!isOnlyIgnored && !OF_LISTING.includes(error.code)));
    if (!secret || !mayQuote) throw error;
    // The message may quote a secret.
    throw new VarforgeError(error.code, 'this secret file is not a valid inventory', { source: error.source });
  }
}

function isScript(bytes: Uint8Array, path: string, { project, enabled }: Loading): boolean {
  if (!enabled.has('script') || !startsAsProgram(bytes)) return false;
  // A folder that was synced to S3 has lost its modes.
  return project.files.isExecutable(path) || !['', '.ini', '.yml', '.yaml'].includes(posix.extname(path));
}

/** Ansible tries the enabled plugins in turn, so a file's ending does not settle which one reads it. */
function readBytes(bytes: Uint8Array, path: string, writer: SourceWriter, loading: Loading): void {
  if (isScript(bytes, path, loading)) throw new NeedsAnsible('this is an inventory script, and no code is run');
  const text = decodeText(bytes, writer.shownPath);
  const ending = posix.extname(path);
  const mayBeYaml = isYamlEnding(path, loading) || (ending === '.config' && loading.enabled.has('constructed'));
  const startsAsYaml = MAPPING_START.test(FIRST_CONTENT_LINE.exec(text)?.[0] ?? '');
  if (ending === '.toml') readAs('toml', loading, () => readTomlSource(text, writer));
  else if (mayBeYaml && startsAsYaml) readYamlOrIni(text, path, writer, loading);
  else readAs('ini', loading, () => readIniSource(text, writer));
}

function isYamlEnding(path: string, { project }: Loading): boolean {
  return ['', ...project.config.get('YAML_FILENAME_EXTENSIONS')].includes(posix.extname(path));
}

function readYamlOrIni(text: string, path: string, writer: SourceWriter, loading: Loading): void {
  const readIni = (): void => readAs('ini', loading, () => readIniSource(text, writer));
  const data = attempt(() => loading.project.loadData(path).value);
  if (data instanceof Dict && isTruthy(data.get('plugin') ?? null)) readPluginFile(data, path, writer, loading);
  else if (data instanceof Dict && data.size > 0 && isYamlEnding(path, loading))
    readAs('yaml', loading, () => readTreeSource(data, writer));
  else if (attempt(readIni) instanceof VarforgeError) {
    // It starts as YAML does, so YAML's complaint is the useful one.
    throw data instanceof VarforgeError
      ? data
      : new VarforgeError('type', 'a YAML inventory must be a dictionary of groups');
  }
}

function readAs(plugin: string, { enabled, ansible }: Loading, read: () => void): void {
  const cause = `this file needs the inventory plugin '${plugin}', and enable_plugins is '${enabled}'`;
  if (!enabled.has(plugin)) throw enabled.hasForeign ? new NeedsAnsible(cause) : new VarforgeError('syntax', cause);
  // A plugin of the repo that comes first may want this file, or pass it on.
  if (!enabled.hasOwnBefore(plugin)) read();
  else if (ansible || attempt(read) instanceof VarforgeError) {
    throw new NeedsAnsible('an inventory plugin of the repo may read this file, and no code is run');
  }
}

function readPluginFile(options: Dict, path: string, writer: SourceWriter, loading: Loading): void {
  const { enabled, evaluate, list } = loading;
  const written = toText(options.get('plugin') ?? null);
  const [name, source] = [pluginName(written), sourceOfKey(options, 'plugin')];
  if (name !== 'constructed' && name !== 'aws_ec2') {
    throw new NeedsAnsible(`the inventory plugin '${written}' is not supported`, source);
  }
  if (!enabled.has(name) && !(enabled.has('auto') && /\.ya?ml$/.test(path))) {
    throw new VarforgeError('syntax', `the inventory plugin '${written}' is not enabled for this file`, {
      source,
      hint: 'Add it to enable_plugins, or have `auto` there and end the name of the file in .yml.',
    });
  }
  if (name === 'constructed') applyConstructed(options, writer, evaluate);
  else if (/aws_ec2\.ya?ml$/.test(path)) readEc2Source(options, writer, evaluate, list);
  else throw new VarforgeError('syntax', 'the name of an aws_ec2 source must end in aws_ec2.yml', { source });
}

function attempt<T>(work: () => T): T | VarforgeError {
  try {
    return work();
  } catch (error) {
    if (error instanceof VarforgeError && error.code !== 'limit') return error;
    throw error;
  }
}
