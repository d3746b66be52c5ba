import type { Command } from 'commander';
import { withJson } from '../options.js';
import { print } from '../terminal.js';
import { safe } from '../views/text.js';

async function createResources({ json }: { json?: boolean }): Promise<void> {
  const { bootstrap } = await import('../../adapters/aws/bootstrap.js');
  const resources = await bootstrap(process.env);
  const lines = resources.map(
    ({ kind, name, created }) => `${created ? 'Created' : 'Found'} the ${kind} ${safe(name)}.`,
  );
  await print(json ? [JSON.stringify({ resources })] : lines);
}

export function bootstrapCommand(program: Command): void {
  const description = 'create VARFORGE_BUCKET and VARFORGE_FACT_TABLE on local S3 and DynamoDB servers';
  withJson(program.command('bootstrap').description(description)).action(createResources);
}
