import { spawnSync } from 'node:child_process';
import { closeSync, openSync, writeSync } from 'node:fs';
import { VarforgeError } from '../diagnostics/errors.js';

/** Node cannot turn off a terminal's echo while it waits for a line. */
const READ_UNSEEN = `trap 'stty echo' EXIT; trap exit INT; stty -echo; printf %s "$1" >&2; IFS= read -r line; printf %s "$line"`;

function openTerminal(): number {
  try {
    return openSync('/dev/tty', 'r+');
  } catch {
    throw new VarforgeError('bad-request', 'there is no terminal on which to ask for the vault password', {
      hint: 'Give it with --vault-password-file.',
    });
  }
}

/** Asks on the terminal itself, so that standard input and output may be pipes. */
export function askPassword(prompt: string): string {
  const terminal = openTerminal();
  try {
    const { stdout } = spawnSync('/bin/sh', ['-c', READ_UNSEEN, 'sh', prompt], { stdio: [terminal, 'pipe', terminal] });
    writeSync(terminal, '\n');
    return String(stdout ?? '').trim();
  } finally {
    closeSync(terminal);
  }
}
