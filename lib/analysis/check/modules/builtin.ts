import { BUILTIN_DATA } from './builtin-data.js';
import type { ModuleDescription, OptionDescription } from './description.js';

export interface BuiltinData {
  readonly modules: Readonly<Record<string, ModuleDescription>>;
  /** By collection: the names that ansible-core hands over to it, as `name`, or as `name=its_name_there`. */
  readonly redirects: Readonly<Record<string, string>>;
}

/**
 * Where ansible-core does other than its documentation says, as seen by giving each module an option that it
 * does not have. These hand their options on to the modules named.
 */
const HANDS_ON: Readonly<Record<string, readonly string[]>> = {
  shell: ['command'],
  command: ['shell'],
  template: ['copy'],
  service: ['systemd', 'sysvinit'],
  package: ['apt', 'dnf'],
  gather_facts: ['setup'],
};
const OVERLOOKS_OPTIONS = /^(?:fetch|gather_facts|package|raw|validate_argument_spec)$/;
/** Their options are variables, or are checked when the playbook is read. */
const UNDESCRIBED = /^(?:add_host|set_fact|meta|(?:include|import)_(?:role|tasks|playbook))$/;
const CORRECTIONS: Readonly<Record<string, Readonly<Record<string, OptionDescription>>>> = {
  git: { dest: { unless: ['clone'] } },
  package: {
    name: { unless: ['pkg', 'package', 'deb', 'list', 'update_cache', 'upgrade', 'autoremove', 'autoclean', 'clean'] },
    state: { required: false },
  },
  service: {
    name: { unless: ['service', 'unit', 'daemon_reload', 'daemon-reload', 'daemon_reexec', 'daemon-reexec'] },
  },
  template: { newline_sequence: { choices: undefined } },
};

function asItBehaves(name: string, modules: BuiltinData['modules']): ModuleDescription {
  const own = modules[name] as ModuleDescription;
  const handedOn = (HANDS_ON[name] ?? []).flatMap((other) => Object.entries(modules[other]?.options ?? {}));
  const options: Record<string, OptionDescription> = {
    ...Object.fromEntries(handedOn.map(([option, { aliases }]) => [option, { aliases }])),
    ...own.options,
  };
  for (const [option, change] of Object.entries(CORRECTIONS[name] ?? {}))
    options[option] = { ...options[option], ...change };
  return { ...own, options, isOpen: OVERLOOKS_OPTIONS.test(name) };
}

/** What `ansible.builtin` holds. */
export interface Builtins {
  /** A module that nothing describes is here too, with no value. */
  readonly modules: ReadonlyMap<string, ModuleDescription | undefined>;
  /** The full name that each old short name now stands for. */
  readonly redirects: ReadonlyMap<string, string>;
}

let parsed: Builtins | undefined;

/** The data is parsed on the first call, so that no other operation pays for it. */
export function builtins(): Builtins {
  if (parsed) return parsed;
  const { modules, redirects }: BuiltinData = JSON.parse(BUILTIN_DATA);
  const moves = Object.entries(redirects).flatMap(([collection, entries]) =>
    entries.split(' ').map((entry): [string, string] => {
      const [name = '', there = name] = entry.split('=');
      return [name, `${collection}.${there}`];
    }),
  );
  parsed = {
    modules: new Map(
      Object.keys(modules).map((name) => [name, UNDESCRIBED.test(name) ? undefined : asItBehaves(name, modules)]),
    ),
    redirects: new Map(moves),
  };
  return parsed;
}
