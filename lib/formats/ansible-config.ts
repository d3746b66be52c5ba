import { posix } from 'node:path';
import type { Source } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { SETTINGS, type Setting, variableOf } from './ansible-settings.js';
import { IniSettings } from './ini-settings.js';
import { type PathBase, type ProjectPlace, settingPath } from './setting-paths.js';

export type SettingName = keyof typeof SETTINGS;
export type SettingValue<Name extends SettingName> = (typeof SETTINGS)[Name]['initial'];

const DEFAULT_HOME = SETTINGS.ANSIBLE_HOME.initial;

/** An ansible.cfg, parsed. */
export interface ConfigFile {
  /** Absolute. */
  readonly path: string;
  readonly settings: IniSettings;
}

export function parseConfigFile(text: string, path: string, shownPath: string): ConfigFile {
  return { path, settings: new IniSettings(text, { path: shownPath, inlineComments: true }) };
}

/** `ANSIBLE_*` environment variables over an ansible.cfg over ansible-core's defaults. */
export class AnsibleConfig {
  readonly #written = new Map<string, unknown>();
  readonly #atHome = new Map<string, unknown>();

  /** A bad value is refused at once, as it stops Ansible from starting. */
  constructor(
    private readonly file: ConfigFile | undefined,
    private readonly root: string,
    readonly env: ReadonlyMap<string, string>,
    private readonly place: ProjectPlace = {},
  ) {
    for (const [name, setting] of Object.entries(SETTINGS)) this.#read(name, setting);
    for (const [name, { initial }] of Object.entries(SETTINGS)) {
      if (String(initial).startsWith(DEFAULT_HOME)) this.#atHome.set(name, this.atHome(initial as string | string[]));
    }
  }

  /** `undefined` for a project without the file. */
  get path(): string | undefined {
    return this.file?.path;
  }

  /** Equal for two configurations only if all their settings are. */
  get signature(): string {
    return JSON.stringify([this.path, ...this.#written, ...this.#atHome]);
  }

  /** Paths are absolute, except those that start from a home folder or a variable that `env` does not give. */
  get<Name extends SettingName>(name: Name): SettingValue<Name> {
    return (this.#written.get(name) ?? this.#atHome.get(name) ?? SETTINGS[name].initial) as SettingValue<Name>;
  }

  /** Whether the file or the environment sets it. */
  isSet(name: SettingName): boolean {
    return this.#written.has(name);
  }

  /** Expands a path as Ansible does those in its environment. */
  resolve(written: string): string {
    return settingPath(written, this.pathBase(false));
  }

  /** The text of any key, for the options of plugins. */
  raw(section: string, key: string): string | undefined {
    return this.file?.settings.entry(section, key)?.value ?? undefined;
  }

  /** Where a setting comes from, as the `config` lookup shows it. */
  originOf(name: SettingName): string {
    const variable = variableOf(name);
    if (variable !== null && this.env.has(variable)) return `env: ${variable}`;
    return this.isSet(name) ? (this.path as string) : 'default';
  }

  pathBase(isInFile: boolean): PathBase {
    const { file, root, env } = this;
    return { ...this.place, folder: isInFile && file ? posix.dirname(file.path) : root, root, env };
  }

  /** Moves default paths to where Ansible's own folder is. */
  atHome(paths: string | readonly string[]): string | string[] {
    const home = this.isSet('ANSIBLE_HOME') ? this.get('ANSIBLE_HOME') : this.resolve(DEFAULT_HOME);
    const move = (path: string): string => path.replace(DEFAULT_HOME, () => home);
    return typeof paths === 'string' ? move(paths) : paths.map(move);
  }

  #read(name: string, setting: Setting<unknown>): void {
    const { file, env } = this;
    const take = (key: string, written: string, isInFile: boolean, source?: Source): void => {
      try {
        this.#written.set(name, setting.read(written, this.pathBase(isInFile)));
      } catch (error) {
        if (!(error instanceof VarforgeError)) throw error;
        throw error.with({ message: `${key} ${error.message}`, source, subject: key });
      }
    };
    const variable = variableOf(name);
    const overriding = variable === null ? undefined : env.get(variable);
    if (variable !== null && overriding !== undefined) {
      take(variable, overriding, false);
      return;
    }
    for (const { section, key } of setting.places) {
      const entry = file?.settings.entry(section, key);
      if (file && entry) take(key, entry.value ?? '', true, entry.source);
    }
  }
}
