import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { RequestFailed } from '../adapters/library.js';
import { diagnosticOf } from '../service/protocol/response-body.js';
import { bootstrapCommand } from './commands/bootstrap.js';
import { checkCommand } from './commands/check.js';
import { commentCommand } from './commands/comment.js';
import { diffCommand } from './commands/diff.js';
import { explainCommand } from './commands/explain.js';
import { factsCommand } from './commands/facts.js';
import { inventoryCommand } from './commands/inventory.js';
import { invokeCommand } from './commands/invoke.js';
import { planCommand } from './commands/plan.js';
import { publishCommand } from './commands/publish.js';
import { renderCommand } from './commands/render.js';
import { runCommand } from './commands/run.js';
import { serveCommand } from './commands/serve.js';
import { varsCommand } from './commands/vars.js';
import { vaultNamesCommand } from './commands/vault-names.js';
import { EXIT } from './exit-codes.js';
import { withExamples } from './options.js';
import { output, print, report } from './terminal.js';
import { threadCommand } from './threads.js';
import { tuneForShortRuns } from './v8-flags.js';
import { diagnosticLines } from './views/diagnostics.js';

const COMMANDS = [
  ...[varsCommand, planCommand, renderCommand, inventoryCommand, explainCommand, checkCommand, diffCommand],
  ...[
    commentCommand,
    runCommand,
    factsCommand,
    vaultNamesCommand,
    publishCommand,
    serveCommand,
    invokeCommand,
    bootstrapCommand,
    threadCommand,
  ],
];

const program = new Command('varforge')
  .description('Shows what an Ansible repo gives each host, as ansible-core 2.20 would, without touching one.')
  .version(manifest.version)
  .exitOverride();
for (const addTo of COMMANDS) addTo(program);
withExamples(program, ['vars web1', 'explain web1 http_port', 'check site.yml', 'diff origin/main site.yml']);
program.addHelpText('after', '\nExit codes: 0 clean, 1 findings or changes, 2 error.');

let wantsJson = false;
program.hook('preAction', (_, command) => {
  const { json, format } = command.opts();
  wantsJson = json === true || format === 'json';
});

// A reader that has seen enough, such as `head`, is no fault.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') process.exit();
    if (stream === output) report([`error: could not write the output: ${error.code}`]);
    process.exit(EXIT.error);
  });
}

tuneForShortRuns();
// The SDK's notice about Node versions is for whoever builds with it.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

program.parseAsync().catch(async (error: unknown) => {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.clean : EXIT.error;
  if (!(error instanceof CommanderError)) {
    const diagnostic = error instanceof RequestFailed ? error.diagnostic : diagnosticOf(error);
    report(diagnosticLines(diagnostic, 'error'));
    if (wantsJson) await print([JSON.stringify({ error: diagnostic })]);
  }
});
