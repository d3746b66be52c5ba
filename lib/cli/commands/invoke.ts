import type { Command } from 'commander';
import { openService } from '../../adapters/open-service.js';
import type { Service } from '../../adapters/service.js';
import { checkRoomForText } from '../../diagnostics/budget.js';
import { failureBody, type ResponseBody } from '../../service/protocol/response-body.js';
import { linesOf } from '../input-lines.js';
import { withExamples, withRemote, withTrust } from '../options.js';
import { write } from '../terminal.js';

async function answerLine(service: Service, pieces: readonly Buffer[]): Promise<ResponseBody | undefined> {
  const bytes = pieces.reduce((total, { length }) => total + length, 0);
  checkRoomForText(bytes, 'the request');
  const line = Buffer.concat(pieces).toString().trim();
  return line === '' ? undefined : service(line);
}

/** A failed request is answered like any other, so the exit code stays 0. */
async function invokeLines({ remote, trust }: { remote?: string; trust?: boolean }): Promise<void> {
  const service = await openService(process.env, { remote, trust });
  for await (const pieces of linesOf(process.stdin)) {
    const answer = await answerLine(service, pieces).catch(failureBody);
    if (answer) await write([...answer.chunks, '\n']);
  }
}

export function invokeCommand(program: Command): void {
  const command = program.command('invoke').description('answer JSON Lines requests from standard input');
  withExamples(withTrust(withRemote(command)), ['invoke < requests.jsonl']).action(invokeLines);
}
