import type { VarforgeError } from '../diagnostics/errors.js';
import type { Dict } from '../python/dict.js';
import type { Slot } from '../python/lazy.js';
import type { Keywords, Value } from '../python/values.js';
import type { Wire } from './wire.js';

export type InstalledKind = 'roles' | 'collections';

/** Where a revision holds what was installed outside its project, relative to its root. */
const INSTALLED_FOLDER = '.varforge/installed';

/** The Ansible installation around a project on the caller's own machine. */
export interface Installation {
  /** The project's real path. */
  readonly directory: string;
  /** The caller's home folder, where files outside the project are read. */
  readonly home: string | undefined;
  /** The text of a settings file outside the project, such as ~/.ansible.cfg. Templates cannot read it. */
  readSettings(path: string): Uint8Array | undefined;
  /**
   * The folder of a role or collection that the settings lead to outside the project, which is readable from now on.
   * One in the project may come first.
   */
  byName(kind: InstalledKind, name: string): string | undefined;
  /** The same for a role's or collection's own path, which is absolute or relative to the root. */
  byPath(kind: InstalledKind, path: string): string | undefined;
  /** Only where the caller trusts the repo. */
  readonly ansible: TrustedAnsible | undefined;
}

/** The caller's own Ansible, started in the project. */
export interface TrustedAnsible {
  /** Differs between the sides of a diff. */
  readonly place: string;
  /**
   * The hosts and groups of one source, as JSON text in the wire format.
   * @param expected The content that the file must have on disk.
   */
  listInventory(source: string, expected: Uint8Array): Promise<string>;
  call(call: PluginCall, folders: PluginFolders): PluginResult;
}

export type PluginCall =
  | {
      readonly kind: 'filter' | 'test' | 'lookup';
      readonly name: string;
      readonly args: readonly Value[];
      readonly keywords: Keywords;
      /** Asked for only if the plugin can see variables. */
      variables(): Variables;
    }
  | {
      readonly kind: 'vars';
      readonly name: string;
      readonly isEnabled: boolean;
      readonly folder: string;
      readonly entities: readonly Entity[];
    }
  | { readonly kind: 'exists'; readonly name: string; readonly as: 'filter' | 'test' | 'lookup' };

/** What a plugin may ask of the scope in which it is called. */
export interface Variables {
  names(): Set<string>;
  /** Something, if the name is defined or may turn out to be. */
  definition(name: string): object | undefined;
  isDefined(name: string): boolean;
  slot(name: string): Slot | undefined;
}

/** A host or group, as a vars plugin is shown it. */
export interface Entity {
  readonly kind: 'host' | 'group';
  readonly name: string;
  readonly groups: readonly string[];
  readonly variables: Dict;
}

export interface PluginFolders {
  readonly playbook: string;
  /** The `*_plugins` and `collections` folders beside the playbooks and roles that have been read, in that order. */
  readonly beside: readonly string[];
}

export type PluginResult = {
  /** The files that the plugin has opened, in this call or an earlier one. */
  readonly opened: readonly string[];
} & (
  | { readonly value: Wire }
  | { readonly error: VarforgeError }
  /** Ansible has no such plugin. The text tells of any plugin files that it could not load. */
  | { readonly missing: string }
);

export function installedPathOfName(kind: InstalledKind, name: string): string {
  return `${INSTALLED_FOLDER}/${kind}/${encodeURIComponent(name).replace(/^\./, '%2E')}`;
}

const BY_PATH = `${INSTALLED_FOLDER}/paths/`;

/** The folders of the path are kept, since a role's dependencies are sought beside it. */
export function installedPathOfPath(path: string): string {
  return BY_PATH + path.replace(/^\//, '_top_/').replace(/(?<=^|\/)\.\.(?=\/|$)/g, '_up_');
}

/** The inverse of `installedPathOfPath`. Any other path stays as it is. */
export function originalPath(path: string): string {
  return path.startsWith(BY_PATH)
    ? path
        .slice(BY_PATH.length)
        .replace(/^_top_\//, '/')
        .replace(/(?<=^|\/)_up_(?=\/|$)/g, '..')
    : path;
}
