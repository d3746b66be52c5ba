import { once } from 'node:events';
import { stripVTControlCharacters, styleText } from 'node:util';
import type { OnProgress } from '../service/backend.js';

const CHUNK_CHARACTERS = 64 * 1024;
const QUIET_MILLISECONDS = 1000;
/** A log keeps every line, where a terminal overwrites one. */
const MILLISECONDS_BETWEEN = { terminal: 100, log: 10_000 };
const CLEAR_LINE = '\r\u001b[K';

export const output = process.stdout;

function takesColour({ isTTY }: NodeJS.WriteStream): boolean {
  return isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export function styled(style: Style, text: string): string {
  return text && takesColour(output) ? styleText(style, text) : text;
}

export async function write(chunks: Iterable<string | Uint8Array>): Promise<void> {
  clearProgress();
  for (const chunk of output.isTTY ? inertJson(chunks) : chunks) if (!output.write(chunk)) await once(output, 'drain');
}

/** JSON leaves these characters as they are, and a terminal acts on them. Escaped, they read back the same. */
const ACTIVE_IN_JSON = /[\u007f-\u009f\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

export function* inertJson(chunks: Iterable<string | Uint8Array>): Generator<string> {
  const decoder = new TextDecoder();
  for (const chunk of chunks) {
    const text = typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true });
    yield text.replace(ACTIVE_IN_JSON, (active) => `\\u${active.charCodeAt(0).toString(16).padStart(4, '0')}`);
  }
}

function* inChunks(lines: Iterable<string>): Generator<string> {
  let pending = '';
  for (const line of lines) {
    pending += `${line}\n`;
    if (pending.length < CHUNK_CHARACTERS) continue;
    yield pending;
    pending = '';
  }
  yield pending;
}

/** Writes to standard output. Users' text in `lines` must have been through `safe`. */
export function print(lines: Iterable<string>): Promise<void> {
  return write(inChunks(lines));
}

/** Writes to standard error. */
export function report(lines: Iterable<string>): void {
  clearProgress();
  for (const chunk of inChunks(lines))
    process.stderr.write(takesColour(process.stderr) ? chunk : stripVTControlCharacters(chunk));
}

let nextProgressAt = process.stderr.isTTY ? QUIET_MILLISECONDS : MILLISECONDS_BETWEEN.log;
let showsProgress = false;

export const showProgress: OnProgress = (unit, number, total) => {
  const now = performance.now();
  if (now < nextProgressAt) return;
  const text = `${unit} ${number.toLocaleString('en-US')}${total ? ` of ${total.toLocaleString('en-US')}` : ''}`;
  showsProgress = process.stderr.isTTY === true;
  nextProgressAt = now + MILLISECONDS_BETWEEN[showsProgress ? 'terminal' : 'log'];
  process.stderr.write(showsProgress ? CLEAR_LINE + text : `varforge: at ${text}\n`);
};

function clearProgress(): void {
  if (showsProgress) process.stderr.write(CLEAR_LINE);
  showsProgress = false;
}
