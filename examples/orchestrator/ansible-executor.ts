// An executor that has ansible-core run each payload's module. Ansible sees the payload alone, and nothing of the repo.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Json, Result, RunContext, RunPayload } from 'varforge';

type Args = Record<string, Json>;

/** A payload's values are final, so Ansible must not take a `{{` in them for a template. */
function literal(value: unknown): unknown {
  if (typeof value === 'string') return { __ansible_unsafe: value };
  if (Array.isArray(value)) return value.map(literal);
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, literal(member)]));
}

async function put(path: string, content: string | Uint8Array, mode: number): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { mode });
}

/** Puts what the payload sends under `folder`. @returns The action and arguments that use it from there. */
async function stage(payload: RunPayload, run: RunContext, folder: string): Promise<[string, Args]> {
  const { action, args = {}, content, files = [], sends } = payload;
  if (content !== undefined) {
    // The file keeps its name, which counts where `dest` is a folder.
    const src = join(folder, String(args.src).split('/').at(-1) as string);
    await put(src, content, 0o600);
    const rest = Object.entries(args).filter(([name]) => !/_(?:string|blocks|sequence|encoding)$/.test(name));
    return ['copy', { ...Object.fromEntries(rest), src }];
  }
  if (!sends) return [action, args];
  for (const file of files) await put(join(folder, file.path), await run.file(file), Number.parseInt(file.mode, 8));
  for (const empty of sends.emptyFolders ?? []) await mkdir(join(folder, empty), { recursive: true });
  const path = join(folder, sends.path);
  const staged =
    action === 'script' ? String(args[sends.arg]).replace(/^\s*(?:(['"]).+?\1|\S+)/, () => `'${path}'`) : path;
  return [action, { ...args, [sends.arg]: staged }];
}

/** They say how to reach the target, which is the delegate where there is one. */
function variablesOf({ connection, become, targetVars }: RunPayload): object {
  return {
    ...targetVars,
    ansible_connection: connection?.type,
    ansible_host: connection?.address,
    ansible_port: connection?.port,
    ansible_user: connection?.user,
    ansible_become: become !== undefined,
    ansible_become_method: become?.method,
    ansible_become_user: become?.user,
  };
}

function tasksFor(action: string, { environment, options }: RunPayload): object[] {
  if (action === 'meta') return [{ meta: 'reset_connection' }];
  return [
    {
      ...{
        [action]: null,
        args: '{{ payload_args }}',
        ...(environment && { environment: '{{ payload_environment }}' }),
      },
      ...{ ...options, register: 'result', ignore_errors: true, ignore_unreachable: true },
    },
    { debug: { msg: 'RESULT={{ result | to_json | b64encode }}' } },
  ];
}

export async function ansibleExecutor(payload: RunPayload, run: RunContext): Promise<Result> {
  const cwd = await mkdtemp(join(tmpdir(), 'varforge-payload-'));
  try {
    const [action, args] = await stage(payload, run, join(cwd, 'sent'));
    const variables = { ...variablesOf(payload), payload_args: args, payload_environment: payload.environment };
    const playbook = [{ hosts: 'all', gather_facts: false, tasks: tasksFor(action, payload) }];
    await put(join(cwd, 'variables.json'), JSON.stringify(literal(variables)), 0o600);
    await put(join(cwd, 'playbook.yml'), JSON.stringify(playbook), 0o600);
    const command = ['-i', 'target,', '-e', '@variables.json', 'playbook.yml'];
    const { stdout } = await promisify(execFile)('ansible-playbook', command, { cwd, maxBuffer: 2 ** 26 });
    const [, encoded] = /RESULT=([\w+/=]+)/.exec(stdout) ?? [];
    if (encoded === undefined && action !== 'meta') throw new Error(`Ansible gave no result for ${payload.id}`);
    return encoded === undefined ? {} : JSON.parse(Buffer.from(encoded, 'base64').toString());
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
