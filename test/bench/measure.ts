import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const COMMAND = [process.execPath, 'dist/cli.js'];
export const VARFORGE = [...COMMAND, 'invoke'];
export const ANSIBLE = ['test/oracle/oracle'];

const scratch = mkdtempSync(join(tmpdir(), 'varforge-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
// Reading a certificate bundle doubles an empty Node start, which would flatter the ratios to it.
delete process.env.NODE_EXTRA_CA_CERTS;

export interface Usage {
  seconds: number;
  wallSeconds: number;
  kilobytes: number;
}

/** The run with the median CPU time, of the whole process and its children. */
export function measure(command: string[], request: string, runs: number): Usage {
  const once = () => JSON.parse(String(execFileSync('python3', ['test/bench/usage.py', request, ...command])));
  return Array.from({ length: runs }, once).sort((one, other) => one.seconds - other.seconds)[runs >> 1];
}

let fileCount = 0;

export const scratchPath = (stem: string) => join(scratch, `${stem}${fileCount++}`);

export class Fleet {
  readonly folder = scratchPath('fleet');

  constructor(origin: number | Fleet) {
    if (origin instanceof Fleet) cpSync(origin.folder, this.folder, { recursive: true });
    else execFileSync('test/oracle/fleet', [this.folder, String(origin)]);
  }

  request(name: 'vars' | 'plan' | 'one', fields = {}): string {
    return requestFile(join(this.folder, `requests/${name}.json`), { project: this.folder, ...fields });
  }

  /** The few facts that the templates read, by host. */
  facts(): Record<string, object> {
    return JSON.parse(readFileSync(join(this.folder, 'requests/vars.json'), 'utf8')).facts;
  }

  /** A copy with one more line of group_vars. */
  with(group: string, line: string): Fleet {
    const copy = new Fleet(this);
    appendFileSync(join(copy.folder, `inventory/group_vars/${group}.yml`), `${line}\n`);
    return copy;
  }
}

export function requestFile(original: string, fields: object): string {
  const path = scratchPath('request');
  writeFileSync(path, `${JSON.stringify({ ...JSON.parse(readFileSync(original, 'utf8')), ...fields })}\n`);
  return path;
}
