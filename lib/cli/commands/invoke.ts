import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { openService } from '../../adapters/open-service.js';
import { withExamples, withRemote, withTrust } from '../options.js';
import { write } from '../terminal.js';

/** A failed request is answered like any other, so the exit code stays 0. */
async function invokeLines({ remote, trust }: { remote?: string; trust?: boolean }): Promise<void> {
  const service = await openService(process.env, { remote, trust });
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (line.trim() !== '') await write([...(await service(line.trim())).chunks, '\n']);
  }
}

export function invokeCommand(program: Command): void {
  const command = program.command('invoke').description('answer JSON Lines requests from standard input');
  withExamples(withTrust(withRemote(command)), ['invoke < requests.jsonl']).action(invokeLines);
}
