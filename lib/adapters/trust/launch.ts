import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { VarforgeError } from '../../diagnostics/errors.js';
import { findProgram } from '../installation/programs.js';

const BRIDGE = 'infra/ansible/bridge';
const SCRIPT_OUTPUT = 'Standard error from inventory script:';
const INSTALL_HINT = 'Install it with `pipx install ansible-core`, or activate the environment that has it.';

/** How the caller's Ansible is started for one project. */
export interface AnsibleStart {
  readonly directory: string;
  readonly env: Readonly<Record<string, string>>;
  readonly vaultPasswords: readonly string[];
  /** The inventory plugins that the settings enable. */
  readonly enabled: readonly string[];
  /** Search paths, by the environment variable that sets them. */
  readonly paths: Readonly<Record<string, readonly string[]>>;
}

export function tooOld(): VarforgeError {
  const hint = 'Upgrade it, as with `pipx upgrade ansible-core`.';
  return new VarforgeError('unavailable', '--trust needs ansible-core 2.19 or later, and the one on PATH is older', {
    hint,
  });
}

/** The package holds the bridge beside its bundle, and the repository beside its source. */
function bridgeFolder(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, BRIDGE)) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, BRIDGE);
}

/** The command that runs the bridge's inventory plugin, and the private folder that it needs. */
export class Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly options: { cwd: string; env: Record<string, string> };
  readonly scratch: string;
  readonly #passwordFiles: readonly string[];

  /** @param source An inventory source for Ansible to read first. */
  constructor(start: AnsibleStart, purpose: 'list' | 'serve', source?: string) {
    const program = findProgram('ansible-inventory', start.env.PATH);
    if (!program) {
      throw new VarforgeError('unavailable', '--trust needs ansible-core, and ansible-inventory is not on PATH', {
        hint: INSTALL_HINT,
      });
    }
    this.program = program;
    this.scratch = mkdtempSync(join(tmpdir(), 'varforge-'));
    const entry = this.#write(`${purpose}.varforge`, '');
    // Even with no password, the settings' own file is replaced: it may be missing, or a script that has already run.
    const passwords = start.vaultPasswords.length > 0 ? start.vaultPasswords : ['none'];
    this.#passwordFiles = passwords.map((password, index) => this.#write(`password${index}`, password));
    this.args = ['--list', ...(source === undefined ? [] : ['--inventory', source]), '--inventory', entry];
    const { ANSIBLE_COLLECTIONS_PATH: collections = [] } = start.paths;
    const paths = Object.entries({ ...start.paths, ANSIBLE_COLLECTIONS_PATH: [bridgeFolder(), ...collections] });
    this.options = {
      cwd: start.directory,
      env: {
        ...start.env,
        ...Object.fromEntries(paths.map(([variable, folders]) => [variable, folders.join(':')])),
        ANSIBLE_ASK_VAULT_PASS: 'false',
        ANSIBLE_DEPRECATION_WARNINGS: 'false',
        ANSIBLE_FORCE_COLOR: 'false',
        ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true',
        ANSIBLE_INVENTORY_ENABLED: ['varforge.bridge.entry', ...start.enabled].join(','),
        ANSIBLE_LOCAL_TEMP: this.scratch,
        ANSIBLE_LOG_PATH: '/dev/null',
        ANSIBLE_VAULT_IDENTITY_LIST: this.#passwordFiles.join(','),
        ANSIBLE_VAULT_ID_MATCH: '',
        ANSIBLE_VAULT_PASSWORD_FILE: this.#passwordFiles[0] as string,
        PWD: start.directory,
        PYTHONDONTWRITEBYTECODE: '1',
      },
    };
  }

  /** Ansible reads them as it starts. */
  removePasswords(): void {
    for (const file of this.#passwordFiles) rmSync(file, { force: true });
  }

  remove(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  #write(name: string, text: string): string {
    const path = join(this.scratch, name);
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  }
}

/** The causes in what Ansible printed. Of the plugins that tried a source, the static formats tell nothing. */
export function complaintsIn(output: string): string {
  const complaints = output
    .split(/^(?=\[[A-Z ]+\]: |ERROR)/m)
    .filter(
      (block) =>
        /^\[(?:WARNING|ERROR)\]|^ERROR/.test(block) && !/with '(?:[\w.]+\.)?(?:yaml|ini|toml)' plugin/.test(block),
    )
    .map((block) => {
      const [summary = '', scriptsOwn = ''] = [/^(?:\[\w+\]: )?(.*)/.exec(block)?.[1], block.split(SCRIPT_OUTPUT)[1]];
      return `${summary} ${scriptsOwn.trim().split('\n').slice(-3).join(' ')}`.trim();
    });
  return complaints.slice(0, 3).join(' ') || (output.trim().split('\n').at(-1) as string);
}
