// Deploys examples/shop with an executor that only pretends. Run it with `npx tsx examples/orchestrator/main.ts`.
// Name a host after that to see its tasks fail. ansible-executor.ts is an executor that runs real modules.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type Result, type RunPayload, Varforge } from 'varforge';

const [brokenHost] = process.argv.slice(2);

function pretend({ host, name, action, delegateTo }: RunPayload): Result {
  console.log(`${host}${delegateTo ? ` -> ${delegateTo}` : ''}: ${name}`);
  if (host === brokenHost) return { failed: true, msg: 'the disk is full' };
  if (action === 'gather_facts') return { ansible_facts: { ansible_processor_vcpus: 4 } };
  // Only the canary's settings differ from what it has, so only it runs the handler.
  return { changed: action !== 'template' || host === 'web3' };
}

const project = fileURLToPath(new URL('../shop', import.meta.url));
const vaultPasswords = [readFileSync(`${project}/vault-password.txt`, 'utf8').trim()];
const request = { project, playbook: 'site.yml', vaultPasswords, reveal: true };

const { runId, state, hosts } = await new Varforge().run(request, pretend);
for (const [host, { error }] of Object.entries(hosts))
  if (error) console.error(`${host}: ${error.source}: ${error.message}`);
console.log(`Run ${runId}: ${state}`);
process.exitCode = state === 'succeeded' ? 0 : 1;
