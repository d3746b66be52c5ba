import { posix } from 'node:path';
import type { AnsibleConfig } from '../formats/ansible-config.js';
import { isInside, type ProjectFiles, relativePath } from '../formats/project-files.js';
import { isInstalledContent } from './installed-content.js';
import { passwordFilesInConfig, passwordFilesInEnvironment } from './password-files.js';
import { hasCredentialsFileName, hasPasswordFileName, speaksOfSecret } from './secret-names.js';

/** `ignored` says that git's ignoring it is the only reason. */
export type Secrecy = 'credentials' | 'ignored';

const LONGEST_PASSWORD_FILE = 8192;

/** For a file beyond the project, which a trusted repo may read: `~/.aws/credentials`, but no public key or role. */
function looksPrivate(path: string): boolean {
  if (/\.pub$|\/(?:\.ansible|roles|ansible_collections)\//.test(path)) return false;
  return /\/\.[^./]/.test(path) || speaksOfSecret(posix.basename(path));
}

/** Tells which files are secret although they are not encrypted. */
export class SecretFiles {
  #configured: ReadonlySet<string> | undefined;

  constructor(
    private readonly files: ProjectFiles,
    private readonly config: AnsibleConfig,
    private readonly vaultPasswords: readonly string[],
  ) {}

  secrecyOf(path: string, content: Uint8Array): Secrecy | undefined {
    const real = this.files.realPath(path);
    if (this.#holdsCredentials(real) || this.#isVaultPassword(content)) return 'credentials';
    if (!this.files.isIgnored(real) || this.#isInstalled(real)) return undefined;
    return speaksOfSecret(posix.basename(real)) ? 'credentials' : 'ignored';
  }

  /** Whether a variables file belongs to an inventory whose whole folder git ignores. */
  isInIgnoredInventory(path: string): boolean {
    const folder = /^(.*)\/(?:group|host)_vars\//.exec(this.files.realPath(path))?.[1];
    return folder !== undefined && this.files.isIgnored(folder);
  }

  #holdsCredentials(path: string): boolean {
    const { files, config } = this;
    const name = relativePath(files, path);
    // CI systems keep their token in .git/config.
    if (hasPasswordFileName(name) || hasCredentialsFileName(name) || /(?:^|\/)\.git\//.test(name)) return true;
    if (!isInside(files.root, path) && looksPrivate(posix.relative(files.root, path))) return true;
    this.#configured ??= new Set(
      [
        ...this.#configs().flatMap((each) => passwordFilesInConfig(files, each, config.env)),
        ...passwordFilesInEnvironment(config.env, [files.root]),
      ].map((named) => files.realPath(named)),
    );
    return this.#configured.has(path);
  }

  /** The project's own counts even where a request's `ANSIBLE_CONFIG` names another. */
  #configs(): string[] {
    const paths = new Set([this.config.path ?? [], posix.join(this.files.root, 'ansible.cfg')].flat());
    return [...paths].filter((path) => this.files.kind(path) === 'file');
  }

  /** This finds the file that was given on the command line, and any copy of it. */
  #isVaultPassword(content: Uint8Array): boolean {
    if (this.vaultPasswords.length === 0 || content.length > LONGEST_PASSWORD_FILE) return false;
    return this.vaultPasswords.includes(new TextDecoder().decode(content).trim());
  }

  #isInstalled(path: string): boolean {
    const { files } = this;
    const folder = posix.dirname(path);
    if (folder === files.root || !isInside(files.root, folder)) return false;
    return isInstalledContent(files, folder) || this.#isInstalled(folder);
  }
}
