import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Limits } from '../../diagnostics/limits.js';
import { type InstalledKind, installedPathOfName } from '../../formats/installation.js';
import { relativePath } from '../../formats/project-files.js';
import { decodeText } from '../../formats/text-file.js';
import { loadData } from '../../formats/yaml/index.js';
import { installedAt } from '../../project/installed-folders.js';
import { definedEntries, type Environment } from '../environment.js';
import { directoryFiles } from '../files/directory-files.js';
import { isIgnoredFolder } from '../installation/folders-at.js';
import { type Found, LocalInstallation } from '../installation/local-installation.js';
import type { ArchiveMember } from '../s3/revision-archive.js';
import { References } from './role-references.js';
import { type SelectionOptions, selectFiles } from './select-files.js';

/** No Python runs on the service, and these are most of a collection's size. */
const UNREAD_IN_COLLECTION = /^(?:plugins|tests|docs|changelogs|FILES\.json)(?:\/|$)/;

export interface InstalledOptions extends SelectionOptions {
  /** Takes roles and collections from any folder that the repo's settings name. */
  readonly trust?: boolean | undefined;
}

function referencesIn(member: ArchiveMember): References | undefined {
  if (
    member.type !== 'file' ||
    !/\.ya?ml$|(?:^|\/)(?:tasks|meta|handlers|(?:group|host)_vars)\/[^.]+$/.test(member.path)
  )
    return undefined;
  try {
    return new References(loadData(decodeText(member.content, member.path), { path: member.path, trusted: false }));
  } catch (error) {
    // Not every such file is Ansible's, and a broken one is reported when it is used.
    if (error instanceof VarforgeError) return undefined;
    throw error;
  }
}

/** Gathers the roles and collections outside a project that its files name, and those that they name in turn. */
class InstalledSelection {
  readonly members: ArchiveMember[] = [];
  readonly #installation: LocalInstallation;
  readonly #words = new Set<string>();
  readonly #linked = new Set<string>();
  #hasTemplatedRole = false;

  constructor(
    directory: string,
    private readonly environment: Environment,
    private readonly limits: Limits,
    private readonly options: InstalledOptions,
  ) {
    const env = new Map(definedEntries(environment));
    const around = { directory: realpathSync(directory), env, limits, isTrusted: options.trust ?? false };
    this.#installation = new LocalInstallation(directoryFiles(directory, { portableRoot: true, limits }), around);
  }

  /** Gives the folders that it took. */
  follow(own: readonly ArchiveMember[]): string[] {
    const { found } = this.#installation;
    this.#scan(own);
    // The list grows as it is walked.
    for (const each of found) this.#scan(this.#take(each));
    return [...new Set(found.map(({ onDisk }) => onDisk))];
  }

  #scan(members: readonly ArchiveMember[]): void {
    for (const member of members) {
      const references = referencesIn(member);
      if (!references) continue;
      const folder = posix.join(this.#installation.files.root, posix.dirname(member.path));
      for (const name of references.roles) this.#findRole(name, folder);
      for (const name of references.collections) this.#findCollection(name, folder);
      for (const word of references.words) this.#words.add(word);
      this.#hasTemplatedRole ||= references.hasTemplatedRole;
    }
    if (!this.#hasTemplatedRole) return;
    for (const word of this.#words) {
      this.#findRole(word, this.#installation.files.root);
      const collection = /^\w+\.\w+(?=\.)/.exec(word)?.[0];
      if (collection) this.#findCollection(collection, this.#installation.files.root);
    }
    this.#words.clear();
  }

  /** @param folder That of the file that names it. The playbook's is that one, or one above it. */
  #findRole(name: string, folder: string): void {
    const { files } = this.#installation;
    const folders = this.#upFrom(folder);
    if (folders.some((each) => installedAt(files, 'roles', posix.join(each, 'roles'), name))) return;
    if (this.#byName('roles', name)) return;
    const siblings = /^(.*)\/[^/]+\/meta$/.exec(folder)?.[1];
    [...(siblings ? [siblings] : []), ...folders].some((each) => installedAt(files, 'roles', each, name));
  }

  #findCollection(name: string, folder: string): void {
    const { files } = this.#installation;
    const path = `collections/ansible_collections/${name.replace('.', '/')}`;
    if (!this.#upFrom(folder).some((each) => installedAt(files, 'collections', each, path)))
      this.#byName('collections', name);
  }

  /** The service has neither this machine's folders nor its environment, so a link leads it from the name. */
  #byName(kind: InstalledKind, name: string): boolean {
    const { files, config, found } = this.#installation;
    const [place, path] = [this.#installation.byName(kind, name), installedPathOfName(kind, name)];
    const isByEnvironment = config.env.has(`ANSIBLE_${kind.toUpperCase()}_PATH`);
    const needsLink =
      place !== posix.join(files.root, path) && (isByEnvironment || found.some(({ at }) => at === place));
    if (place && needsLink && !this.#linked.has(path)) {
      this.#linked.add(path);
      this.members.push({ type: 'link', path, target: posix.relative(posix.join(files.root, path, '..'), place) });
    }
    return place !== undefined;
  }

  #upFrom(folder: string): string[] {
    const { root } = this.#installation.files;
    if (folder === root || folder.startsWith(`${root}/.varforge/`)) return [root];
    return [folder, ...this.#upFrom(posix.dirname(folder))];
  }

  #take({ at, kind, onDisk, owner }: Found): ArchiveMember[] {
    const place = relativePath(this.#installation.files, at);
    const isTracked = owner === 'work-tree' && !isIgnoredFolder(onDisk);
    const { members } = selectFiles(onDisk, this.environment, this.limits, {
      ...this.options,
      include: isTracked ? [] : ['.'],
    });
    const taken = members
      .filter(({ path }) => kind === 'roles' || !UNREAD_IN_COLLECTION.test(path))
      .map((member) => ({ ...member, path: `${place}/${member.path}` }));
    this.members.push({ type: 'directory', path: place }, ...taken);
    return taken;
  }
}

/** What a revision needs from outside its project, so that the service answers as this machine does. */
export function selectInstalled(
  directory: string,
  own: readonly ArchiveMember[],
  setting: { environment: Environment; limits: Limits; options: InstalledOptions },
): { members: ArchiveMember[]; folders: string[] } {
  const selection = new InstalledSelection(directory, setting.environment, setting.limits, setting.options);
  return { folders: selection.follow(own), members: selection.members };
}
