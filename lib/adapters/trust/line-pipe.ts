import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';

const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

/** Opening one end of a FIFO waits for the other, unless something has both open. */
function openEnds(path: string): { read: number; write: number } {
  const both = openSync(path, 'r+');
  const ends = { read: openSync(path, 'r'), write: openSync(path, 'w') };
  closeSync(both);
  return ends;
}

/** Lines to and from a child process. Evaluation is synchronous, and unlike Node's own pipes a FIFO can block. */
export class LinePipe {
  /** What the child writes to, and what it reads from. */
  readonly childEnds: readonly [number, number];
  readonly #in: number;
  readonly #out: number;
  readonly #chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  #unread: Buffer = Buffer.alloc(0);

  constructor(folder: string) {
    const paths = [join(folder, 'replies'), join(folder, 'calls')] as const;
    execFileSync('mkfifo', paths);
    const [replies, calls] = [openEnds(paths[0]), openEnds(paths[1])];
    this.childEnds = [replies.write, calls.read];
    this.#in = replies.read;
    this.#out = calls.write;
  }

  /** Call it once the child has its copies, so that its end shows as the end of input. */
  releaseChildEnds(): void {
    for (const end of this.childEnds) closeSync(end);
  }

  /** If the child has gone, the next `read` tells. */
  write(line: string): void {
    const bytes = Buffer.from(`${line}\n`);
    try {
      for (let written = 0; written < bytes.length; ) written += writeSync(this.#out, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
    }
  }

  /** Nothing once the child has gone. */
  read(): string | undefined {
    const parts: Buffer[] = [];
    while (!this.#unread.includes(NEWLINE)) {
      parts.push(this.#unread);
      const count = this.#readChunk();
      if (count === 0) return undefined;
      this.#unread = Buffer.from(this.#chunk.subarray(0, count));
    }
    const end = this.#unread.indexOf(NEWLINE);
    parts.push(this.#unread.subarray(0, end));
    this.#unread = this.#unread.subarray(end + 1);
    return Buffer.concat(parts).toString();
  }

  close(): void {
    closeSync(this.#in);
    closeSync(this.#out);
  }

  #readChunk(): number {
    for (;;) {
      try {
        return readSync(this.#in, this.#chunk);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EINTR') throw error;
      }
    }
  }
}
