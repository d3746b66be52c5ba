import type { Command } from 'commander';
import { openService } from '../../adapters/open-service.js';
import { inventoryFields } from '../inventory-files.js';
import {
  type CompileOptions,
  wholeNumber,
  withExamples,
  withInventory,
  withJson,
  withProject,
  withVault,
} from '../options.js';
import { print } from '../terminal.js';
import { THREAD_ENTRY } from '../threads.js';
import { vaultPasswords } from '../vault-passwords.js';

interface Options extends CompileOptions {
  port: number;
  allowReveal?: boolean;
  anyProject?: boolean;
}

async function serveProject(options: Options): Promise<void> {
  const { project, factScope, remote, port, allowReveal: allowsReveal = false, anyProject } = options;
  const { serve } = await import('../../adapters/http/serve.js');
  const defaults = {
    project,
    factScope,
    ...inventoryFields(options),
    vaultPasswords: vaultPasswords(options, project),
  };
  // Opening it here too shows a bad setting before anything listens.
  const here = await openService(process.env, { remote });
  const { threadPool } = await import('../../adapters/threads/thread-pool.js');
  const service = remote === undefined ? threadPool(THREAD_ENTRY, { allowsReveal, trust: options.trust }) : here;
  const confinedTo = anyProject || remote ? undefined : project;
  const { url } = await serve(service, { port, defaults, allowsReveal, confinedTo });
  await print([options.json ? JSON.stringify({ url }) : `Listening on ${url}`]);
}

export function serveCommand(program: Command): void {
  const command = program
    .command('serve')
    .description('run the HTTP API on loopback; the options fill in what a request leaves out')
    .option('--port <port>', '0 takes any free one', wholeNumber(0, 65_535), 8080)
    .option('--allow-reveal', 'let any program on this machine see secrets in clear')
    .option('--any-project', 'let any program on this machine name folders and S3 prefixes beyond the project');
  withJson(withVault(withInventory(withProject(command)))).action(serveProject);
  withExamples(command, ['serve --port 8080']);
}
