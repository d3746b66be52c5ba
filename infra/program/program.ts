import { createRequire } from 'node:module';

// An `import` of a built-in module would run its lazy getters too, which costs as much as all the rest of this file.
const require = createRequire(import.meta.url);
const { readFileSync, writeFileSync }: typeof import('node:fs') = require('node:fs');
const { fileURLToPath }: typeof import('node:url') = require('node:url');
const { Script }: typeof import('node:vm') = require('node:vm');
const { crc32 }: typeof import('node:zlib') = require('node:zlib');

export const MAIN = './main.js';
const CHECKSUM_BYTES = 4;

type Exports = Record<string, unknown>;

interface Chunk {
  readonly module: { exports: Exports };
  readonly source: Buffer;
  readonly script: InstanceType<typeof Script>;
}

/** V8 checks its own version and flags, but not Node's patches to it, the cache's bytes, or more of the source than its length. */
function checksumOf(source: Buffer, cache: Buffer): number {
  return crc32(cache, crc32(source, crc32(`${process.version} ${process.platform} ${process.arch}`)));
}

/** A folder of chunks that `buildProgram` wrote. Each is compiled from V8's code cache, where it has one that fits. */
export class Program {
  readonly #chunks = new Map<string, Chunk>();

  constructor(private readonly folder: URL) {}

  load(name: string): Exports {
    const joined = this.#chunks.get(MAIN)?.module.exports.joinedChunks as Record<string, Exports> | undefined;
    return joined?.[name] ?? (this.#chunks.get(name) ?? this.#run(name)).module.exports;
  }

  /** A cache holds the functions that have run so far. */
  saveCaches(): void {
    for (const [name, { source, script }] of this.#chunks) {
      const [checksum, cache] = [Buffer.alloc(CHECKSUM_BYTES), script.createCachedData()];
      checksum.writeUInt32BE(checksumOf(source, cache));
      writeFileSync(new URL(`${name}.cache`, this.folder), Buffer.concat([checksum, cache]));
    }
  }

  #run(name: string): Chunk {
    const url = new URL(name, this.folder);
    const source = readFileSync(url);
    const cachedData = this.#cacheFor(name, source);
    const script = new Script(source.toString(), { filename: fileURLToPath(url), cachedData });
    const chunk = { module: { exports: {} }, source, script };
    this.#chunks.set(name, chunk);
    const load = (wanted: string): unknown => (wanted.startsWith('./') ? this.load(wanted) : require(wanted));
    script.runInThisContext()(chunk.module, load, url.href);
    return chunk;
  }

  #cacheFor(name: string, source: Buffer): Buffer | undefined {
    try {
      const saved = readFileSync(new URL(`${name}.cache`, this.folder));
      const cache = saved.subarray(CHECKSUM_BYTES);
      return saved.readUInt32BE() === checksumOf(source, cache) ? cache : undefined;
    } catch {
      return undefined;
    }
  }
}
