import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, posix, relative, resolve } from 'node:path';
import type { Limits } from '../../diagnostics/limits.js';
import type { AnsibleConfig } from '../../formats/ansible-config.js';
import {
  type Installation,
  type InstalledKind,
  installedPathOfName,
  installedPathOfPath,
  type TrustedAnsible,
} from '../../formats/installation.js';
import { isInside, type ProjectFiles } from '../../formats/project-files.js';
import { configCandidates, configFrom } from '../../project/read-config.js';
import { directoryFiles, isDirectory } from '../files/directory-files.js';
import { onDisk } from '../files/on-disk.js';
import { InstallFolders, type Owner, realPathOf } from './install-folders.js';
import { MachineFiles } from './machine-files.js';
import { type Mount, MountedFiles } from './mounted-files.js';

/** Each has at least one of its parts. */
const PARTS = {
  roles: ['tasks', 'handlers', 'defaults', 'vars', 'meta'],
  collections: ['MANIFEST.json', 'galaxy.yml', 'meta', 'plugins', 'roles', 'playbooks'],
};

export interface Surroundings {
  /** The project's real path. */
  readonly directory: string;
  /** The caller's environment. */
  readonly env: ReadonlyMap<string, string>;
  readonly limits: Limits;
  readonly isTrusted: boolean;
  /** For a git revision: another folder of the work tree as it was then, or nothing if git ignores the folder. */
  readonly atRevision?: ((folder: string) => ProjectFiles | undefined) | undefined;
}

/** A role or collection that has been found outside the project. */
export interface Found extends Mount {
  readonly kind: InstalledKind;
  readonly onDisk: string;
  readonly owner: Owner;
}

/** Finds what a project on disk uses from around it, and mounts each as it is asked for. */
export class LocalInstallation implements Installation {
  readonly files: MountedFiles;
  readonly directory: string;
  readonly home: string | undefined;
  readonly found: Found[] = [];
  ansible: TrustedAnsible | undefined;
  readonly #answers = new Map<string, string | undefined>();
  #config: AnsibleConfig | undefined;
  #folders: InstallFolders | undefined;

  constructor(
    private readonly own: ProjectFiles,
    private readonly around: Surroundings,
  ) {
    const { directory, isTrusted, limits } = around;
    this.directory = directory;
    // Under another root, a path that climbs out of the project would lead somewhere else.
    const readsMachine = isTrusted && own.root === directory;
    this.home = readsMachine ? around.env.get('HOME') : undefined;
    const holds = (path: string): boolean => isAbsolute(path) && !isInside(directory, realPathOf(path));
    this.files = new MountedFiles(own, readsMachine ? { files: new MachineFiles(limits), holds } : undefined);
    this.files.installation = this;
  }

  /** With paths that start from the real directory. */
  get config(): AnsibleConfig {
    this.#config ??= configFrom({ root: this.directory, env: this.around.env }, (path) => {
      if (!isInside(this.directory, path)) return this.readSettings(path);
      return this.own.kind(this.#inProject(path)) === 'file' ? this.own.read(this.#inProject(path)) : undefined;
    });
    return this.#config;
  }

  readSettings(path: string): Uint8Array | undefined {
    const { directory, env, limits } = this.around;
    if (isInside(directory, path) || !configCandidates({ root: directory, env }).includes(path)) return undefined;
    return new MachineFiles(limits).kind(path) === 'file' ? onDisk(`'${path}'`, () => readFileSync(path)) : undefined;
  }

  byName(kind: InstalledKind, name: string): string | undefined {
    return this.#once(`${kind} named ${name}`, () => {
      for (const path of this.#searched().candidates(kind, name)) {
        if (isInside(this.directory, path) && this.own.kind(this.#inProject(path))) return this.#inProject(path);
        // In the work tree it keeps its neighbours, among which its dependencies are sought.
        const isNear = this.#searched().ownerOf(path) === 'work-tree';
        const portablePath = isNear
          ? installedPathOfPath(relative(this.directory, path))
          : installedPathOfName(kind, name);
        const mounted = this.#mount(kind, path, portablePath);
        if (mounted) return mounted;
      }
      return undefined;
    });
  }

  byPath(kind: InstalledKind, path: string): string | undefined {
    return this.#once(`${kind} at ${path}`, () =>
      this.#mount(kind, resolve(this.directory, path), installedPathOfPath(path)),
    );
  }

  /** The place on disk of a path in a mount. */
  unmounted(path: string): string | undefined {
    const mount = this.found.find(({ at }) => isInside(at, path));
    return mount && mount.onDisk + path.slice(mount.at.length);
  }

  #searched(): InstallFolders {
    this.#folders ??= new InstallFolders(this.directory, this.config, this.around.isTrusted);
    return this.#folders;
  }

  #inProject(path: string): string {
    return this.own.root + path.slice(this.directory.length);
  }

  #once(question: string, find: () => string | undefined): string | undefined {
    if (!this.#answers.has(question)) this.#answers.set(question, find());
    return this.#answers.get(question);
  }

  /** @param portablePath Where it is shown if the project is not shown under its real path. */
  #mount(kind: InstalledKind, path: string, portablePath: string): string | undefined {
    const real = realPathOf(path);
    if (isInside(this.directory, real) && isInside(this.directory, path)) return undefined;
    const owner = this.#searched().ownerOf(path);
    const content = owner && this.#contentOf(real, owner);
    if (!owner || !content) return undefined;
    const { files, from } = content;
    // Otherwise a repo could call any folder a role or collection, and read it.
    const isWhatItIsCalled = owner === 'caller' || PARTS[kind].some((part) => files.kind(posix.join(from, part)));
    if (files.kind(from) !== 'directory' || !isWhatItIsCalled) return undefined;
    const at = this.own.root === this.directory ? path : posix.join(this.own.root, portablePath);
    if (this.found.some((other) => other.at === at)) return at;
    const found = { at, files, from, kind, onDisk: real, owner };
    this.found.push(found);
    this.files.mount(found);
    return at;
  }

  #contentOf(folder: string, owner: Owner): Pick<Mount, 'files' | 'from'> | undefined {
    const { atRevision, limits } = this.around;
    if (atRevision && owner === 'work-tree') {
      // The work tree may have lost a folder that the revision had.
      let nearest = folder;
      while (!isDirectory(nearest)) nearest = dirname(nearest);
      const files = atRevision(nearest);
      if (files) return { files, from: files.root + folder.slice(nearest.length) };
    }
    return isDirectory(folder) ? { files: directoryFiles(folder, { limits }), from: folder } : undefined;
  }
}
