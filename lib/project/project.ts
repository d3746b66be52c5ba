import { createHmac } from 'node:crypto';
import { posix } from 'node:path';
import type { Source } from '../diagnostics/diagnostic.js';
import { type Diagnostic, sourceAt } from '../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../diagnostics/errors.js';
import { UnknownValue } from '../diagnostics/unknown.js';
import type { AnsibleConfig } from '../formats/ansible-config.js';
import { type ProjectFiles, relativePath } from '../formats/project-files.js';
import { sourceOfKey, Unknown } from '../formats/source-values.js';
import { decodeText } from '../formats/text-file.js';
import { UnopenedFiles } from '../formats/unopened-files.js';
import { decryptVault, isVault } from '../formats/vault.js';
import { loadData } from '../formats/yaml/index.js';
import { Dict } from '../python/dict.js';
import { toText, typeName } from '../python/text.js';
import type { Value } from '../python/values.js';
import { type Definitions, define, noteUnsafeTexts, type ReadonlyDefinitions, Unopened } from './definitions.js';
import { absentRoleAt } from './playbook/requirements.js';
import { readConfig } from './read-config.js';
import { SecretFiles } from './secret-files.js';
import { inClear, type Marking, secretByName, whollySecret, withoutPassword } from './secret-names.js';
import { isSopsFile, sopsVariables } from './sops.js';
import { ciphertextHash, readVaultNames } from './vault-names.js';

export interface Loaded<T> {
  readonly value: T;
  /** Whether the file was encrypted, holds credentials, or is ignored by git. */
  readonly secret: boolean;
  /** People also keep their own inventory and playbooks out of git, so there this alone does not hide everything. */
  readonly isOnlyIgnored?: boolean;
}

interface Parsed<T> extends Loaded<T> {
  /** One for each key that its mapping already had. */
  readonly repeats: readonly VarforgeError[];
}

interface VariablesFile {
  readonly definitions: ReadonlyDefinitions;
  readonly isList: boolean;
}

/** Parses of plain files outlive a request, for as long as a warm process keeps the files themselves. */
const keptParses = new WeakMap<ProjectFiles, Map<string, unknown>>();

/** So does what follows from the files and the settings, but only for the settings that were last asked for. */
const keptResults = new WeakMap<ProjectFiles, { signature: string; results: Map<string, unknown> }>();

/** One request's view of a repo: its files, settings and vault passwords. */
export class Project {
  readonly config: AnsibleConfig;
  /** The files that this request has used, and the variables of those that hold some. */
  readonly pathsRead = new Set<string>();
  readonly variablesRead = new Set<ReadonlyDefinitions>();
  /** The request's `inventoryFiles`. */
  brought: (Project & { readonly sources: readonly string[] }) | undefined;
  readonly unopened: UnopenedFiles;
  /** The vault passwords. A run has a key of its own, since each of its calls may bring other passwords. */
  fingerprintKey: string;
  readonly #kept: Map<string, unknown>;
  readonly #results: Map<string, unknown>;
  /** Whatever was decrypted lives only as long as the request. */
  readonly #decrypted = new Map<string, Uint8Array>();
  readonly #read = new Map<string, Loaded<Uint8Array>>();
  readonly #secretParses = new Map<string, unknown>();
  readonly #secretFiles: SecretFiles;

  constructor(
    readonly files: ProjectFiles,
    private readonly vaultPasswords: readonly string[],
    readonly warn: (warning: Diagnostic) => void,
    env: ReadonlyMap<string, string> = new Map(),
  ) {
    this.fingerprintKey = JSON.stringify(vaultPasswords);
    this.#kept = keptParses.get(files) ?? new Map();
    keptParses.set(files, this.#kept);
    this.unopened = new UnopenedFiles(files, (path) => absentRoleAt(this, path));
    this.config = readConfig(files, env);
    this.#secretFiles = new SecretFiles(files, this.config, vaultPasswords);
    const { signature } = this.config;
    const last = keptResults.get(files);
    this.#results = last?.signature === signature ? last.results : new Map();
    keptResults.set(files, { signature, results: this.#results });
  }

  /** Remembers something that depends on the plain files and the settings alone. */
  keep<T>(key: string, make: () => T, isReusable: (made: T) => boolean = () => true): T {
    if (this.#results.has(key)) return this.#results.get(key) as T;
    const made = make();
    if (isReusable(made)) this.#results.set(key, made);
    return made;
  }

  /** Marks the templates in a value of these files, where they need a mark. */
  adopt(raw: Value): Value {
    return raw;
  }

  resolve(path: string): string {
    return posix.resolve(this.files.root, path);
  }

  relative(path: string): string {
    return relativePath(this.files, path);
  }

  /** Without any password, the text is unknown. */
  decrypt(envelope: string, source: Source): Uint8Array {
    if (this.vaultPasswords.length === 0) throw new UnknownValue([{ kind: 'vault', source }]);
    const plain = this.#decrypted.get(envelope) ?? locating(source, () => decryptVault(envelope, this.vaultPasswords));
    this.#decrypted.set(envelope, plain);
    return plain;
  }

  /** Stands for text. Where that holds a secret, a guess at it cannot be checked without `fingerprintKey`. */
  fingerprint(text: string, isSecret = true): string {
    return createHmac('sha256', isSecret ? this.fingerprintKey : '[]')
      .update(text)
      .digest('hex')
      .slice(0, 32);
  }

  /** Throws `UnknownValue` for a file that cannot be opened. */
  readBytes(path: string): Loaded<Uint8Array> {
    if (this.#isSupplied(path)) return this.#supplied(path);
    const read = this.#read.get(path) ?? this.#readAfresh(path);
    this.#read.set(path, read);
    this.pathsRead.add(path);
    return read;
  }

  #isSupplied(path: string): boolean {
    return (
      this.unopened.isWritten(path) ||
      (!this.#read.has(path) &&
        this.files.kind(path) !== 'file' &&
        (this.unopened.mayMakeAny || this.unopened.isOutOfReach(path)))
    );
  }

  #supplied(path: string): Loaded<Uint8Array> {
    const bytes = this.unopened.read(path);
    if (!bytes) throw new VarforgeError('not-found', `there is no file '${this.relative(path)}'`);
    return this.#unsealed(bytes, this.relative(path));
  }

  /** Whether nothing of a file may be quoted. It decrypts nothing. */
  isSecretFile(path: string): boolean {
    const bytes = this.files.read(path);
    return isVault(bytes) || this.#secretFiles.secrecyOf(path, bytes) !== undefined;
  }

  #readAfresh(path: string): Loaded<Uint8Array> {
    const read = this.#unsealed(this.files.read(path), this.relative(path));
    const secrecy = read.secret ? undefined : this.#secretFiles.secrecyOf(path, read.value);
    return secrecy ? { ...read, secret: true, isOnlyIgnored: secrecy === 'ignored' } : read;
  }

  #unsealed(bytes: Uint8Array, name: string): Loaded<Uint8Array> {
    if (!isVault(bytes)) return { value: bytes, secret: false };
    return { value: this.decrypt(new TextDecoder().decode(bytes), sourceAt(name, 1)), secret: true };
  }

  /** A variables file that is not in the project. */
  readVariables(name: string, text: string): ReadonlyDefinitions {
    return this.#unlessUnopened(undefined, Buffer.from(text), () => {
      const { value, secret } = this.#unsealed(Buffer.from(text), name);
      return variablesOf(parseData(value, name, secret), secret ? whollySecret : inClear, sourceAt(name, 1))
        .definitions;
    });
  }

  /** A file that cannot be opened may define any name, unless its names are on record. */
  #unlessUnopened(
    path: string | undefined,
    given: Uint8Array | undefined,
    load: () => ReadonlyDefinitions,
  ): ReadonlyDefinitions {
    try {
      return load();
    } catch (error) {
      if (!(error instanceof UnknownValue)) throw error;
      const [need] = error.needs;
      const isOnDisk = path !== undefined && this.files.kind(path) === 'file';
      const bytes = need?.kind === 'vault' ? (isOnDisk ? this.files.read(path) : given) : undefined;
      const names = bytes && this.#namesOnRecord(bytes);
      if (!names || need?.kind !== 'vault') return new Unopened(error.needs);
      return new Map(names.map((name) => [name, { raw: new Unknown(error.needs), source: need.source }]));
    }
  }

  #namesOnRecord(vault: Uint8Array): readonly string[] | undefined {
    const { byPath, fault } = this.keep('vault names', () => readVaultNames(this.files));
    if (fault) this.warn(fault);
    const hash = ciphertextHash(vault);
    return [...byPath.values()].find(({ sha256 }) => sha256 === hash)?.names;
  }

  /** A YAML or JSON file, with its text marked as templates. */
  loadData(path: string): Loaded<Value> {
    return this.#parse('data', path, (value) => value);
  }

  /** @param listsAreUsual Whether ansible-core too accepts a list of dictionaries here. */
  loadVariables(path: string, listsAreUsual = false): ReadonlyDefinitions {
    if (this.brought?.files.kind(path) === 'file') return this.brought.loadVariables(path, listsAreUsual);
    return this.#unlessUnopened(path, undefined, () => this.#variablesIn(path, listsAreUsual));
  }

  #variablesIn(path: string, listsAreUsual: boolean): ReadonlyDefinitions {
    const start = sourceAt(this.relative(path), 1);
    const marked: Marking = (name, raw) => this.#markingOf(path)(name, this.adopt(raw));
    const file = this.#parse('variables', path, (value) => variablesOf(value, marked, start)).value;
    if (file.isList && !listsAreUsual) {
      const message = 'this file holds a list of dictionaries, which ansible-core 2.20 refuses here';
      this.warn({ code: 'type', message, source: start, hint: 'Write one dictionary.' });
    }
    this.variablesRead.add(file.definitions);
    return isSopsFile(path, this.config) ? sopsVariables(file.definitions, start) : file.definitions;
  }

  #markingOf(path: string): Marking {
    const { secret, isOnlyIgnored } = this.readBytes(path);
    if (!secret) return inClear;
    return isOnlyIgnored && this.#secretFiles.isInIgnoredInventory(path) ? secretByName : whollySecret;
  }

  #parse<T>(purpose: string, path: string, convert: (value: Value) => T): Loaded<T> {
    const key = `${purpose} ${path}`;
    this.pathsRead.add(path);
    let parsed = this.unopened.isWritten(path)
      ? undefined
      : ((this.#kept.get(key) ?? this.#secretParses.get(key)) as Parsed<T> | undefined);
    if (!parsed) {
      const read = this.readBytes(path);
      const { value: bytes, secret } = read;
      const repeats: VarforgeError[] = [];
      parsed = { ...read, value: convert(parseData(bytes, this.relative(path), secret, repeats)), repeats };
      if (!this.#isSupplied(path)) (secret ? this.#secretParses : this.#kept).set(key, parsed);
    }
    for (const repeat of parsed.repeats) {
      const policy = this.config.get('DUPLICATE_YAML_DICT_KEY');
      if (policy === 'error') throw repeat;
      if (policy === 'warn') this.warn(repeat.toDiagnostic());
    }
    return parsed;
  }
}

function parseData(bytes: Uint8Array, path: string, secret: boolean, repeats: VarforgeError[] = []): Value {
  const onDuplicateKey = (key: string, source: string): void => {
    const message = `${secret ? 'a key' : `'${key}'`} is given twice, and only the later one counts`;
    repeats.push(new VarforgeError('syntax', message, { source }));
  };
  try {
    return loadData(decodeText(bytes, path), { path, trusted: true, onDuplicateKey });
  } catch (error) {
    if (!(error instanceof VarforgeError)) throw error;
    if (!secret) throw withoutPassword(error, bytes);
    // The parser's message may quote a secret.
    throw new VarforgeError(error.code, 'this secret file is not valid YAML', { source: error.source });
  }
}

function variablesOf(data: Value, marked: Marking, start: string): VariablesFile {
  const definitions: Definitions = new Map();
  for (const mapping of Array.isArray(data) ? data : data === null ? [] : [data]) {
    if (!(mapping instanceof Dict)) {
      throw new VarforgeError('type', `a variables file must hold a dictionary, not a ${typeName(mapping)}`, {
        source: start,
        hint: 'Write each variable as `name: value`.',
      });
    }
    for (const [key, raw] of mapping.entries()) {
      define(definitions, toText(key), marked(toText(key), raw), sourceOfKey(mapping, key));
    }
    noteUnsafeTexts(definitions, mapping);
  }
  return { definitions, isList: Array.isArray(data) && data.length > 0 };
}
