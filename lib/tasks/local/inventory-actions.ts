import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { withoutSecrets } from '../../eval/finalize.js';
import { refuseSecretName } from '../../eval/secrets/conceal.js';
import { keepingEnvelopes } from '../../eval/secrets/envelopes.js';
import type { Doubt } from '../../eval/unknown/doubts.js';
import { NamePattern } from '../../eval/unknown/name-pattern.js';
import { previewOf } from '../../eval/unknown/previews.js';
import { Unknown } from '../../formats/source-values.js';
import { HoledText } from '../../jinja/preview/hole.js';
import { define } from '../../project/definitions.js';
import { type Address, splitPort } from '../../project/inventory/address.js';
import type { Group, Host, Inventory } from '../../project/inventory/index.js';
import { equals } from '../../python/compare.js';
import { Dict } from '../../python/dict.js';
import { toText, typeName } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Effect } from '../effects.js';
import { checkOptions, type LocalAction, type LocalCall, reportedFailure } from './action.js';

const NAME_OPTIONS = ['name', 'hostname', 'host'];
const GROUP_OPTIONS = ['groupname', 'groups', 'group'];

function nameOption({ args: { values }, run }: LocalCall, options: readonly string[]): Value {
  const value = options.map((option) => values.get(option) ?? null).find((given) => given !== null) ?? null;
  return refuseSecretName(value, `'${options[0]}'`, run.fleet.session);
}

function groupNames(value: Value): string[] {
  if (value === null || value === '') return [];
  if (typeof value !== 'string' && !Array.isArray(value)) {
    throw new VarforgeError('type', `groups must be a list or text, not a ${typeName(value)}`);
  }
  return [...new Set((Array.isArray(value) ? value : value.split(',')).map((name) => toText(name).trim()))];
}

function withAncestors(inventory: Inventory, name: string): string[] {
  const parents = [...(inventory.groups.get(name)?.parents ?? [])];
  return [name, ...parents.flatMap((parent) => withAncestors(inventory, parent.name))];
}

/** The groups that the options may name, with those above them. */
function groupDoubt({ args, draft, run }: LocalCall, options: readonly string[], needs: readonly Need[]): Doubt {
  const { inventory } = run.fleet;
  const spelt = (name: string): string => inventory.groupName(name.replaceAll(' ', '-'));
  const patterns = options.flatMap((option) => {
    if (args.values.has(option) && !args.provisional.has(option))
      return [withoutSecrets(args.values.get(option) as Value)]
        .flat()
        .flatMap((names) => toText(names).split(','))
        .map((name) => new NamePattern([spelt(name.trim())]));
    if (args.slots && !args.slots.has(option)) return [];
    const slot = args.provisional.has(option) ? undefined : args.written.slot(option);
    const preview = slot === undefined ? undefined : previewOf(slot, draft.scope.place.session).value;
    // add_host splits text at commas, of which a hole may hold any number.
    if (GROUP_OPTIONS.includes(option) && preview instanceof HoledText) return NamePattern.of(undefined);
    return [preview]
      .flat()
      .flatMap((each) => NamePattern.of(each).split(','))
      .map((pattern) => pattern.map(spelt));
  });
  const fits = (name: string): boolean => patterns.some((pattern) => pattern.fits(name));
  const above = new Set([...inventory.groups.keys()].filter(fits).flatMap((name) => withAncestors(inventory, name)));
  return { needs, covers: (name) => name !== 'all' && (name === 'ungrouped' || above.has(name) || fits(name)) };
}

function hostOf(call: LocalCall): Address {
  const written = nameOption(call, NAME_OPTIONS);
  if (written === null || written === '') throw new VarforgeError('type', "add_host needs the option 'name'");
  return splitPort(toText(written));
}

function patternOfName({ args, draft }: LocalCall): NamePattern {
  const option = NAME_OPTIONS.find((each) => args.written.has(each));
  const slot = option === undefined || args.provisional.has(option) ? undefined : args.written.slot(option);
  return NamePattern.of(slot === undefined ? undefined : previewOf(slot, draft.scope.place.session).value);
}

/** A name that is not known may be that of any host which it fits (add-host-with-an-unknown-name). */
function hostsThatMayBeNamed(pattern: NamePattern, { run }: LocalCall): string[] {
  const [withoutPort = pattern] = pattern.split(':');
  return [...run.fleet.inventory.hosts.keys()].filter((name) => pattern.fits(name) || withoutPort.fits(name));
}

function isVariable(key: Value): boolean {
  return !['name', 'hostname', 'groupname', 'groups'].includes(key as string);
}

type Setting = readonly [what: readonly string[], wanted: Value, present: Value | undefined];

/** A task has changed the inventory only if neither that nor an earlier host or item had it all (add-host-twice-in-a-loop). */
function compared(
  { pending }: LocalCall,
  list: readonly Setting[],
): { changed: boolean; settings: Map<string, Value> } {
  const keyed = list.map(([what, wanted, present]) => ({ key: JSON.stringify(what), wanted, present }));
  const changed = keyed.some(({ key, wanted, present }) => {
    const earlier = pending?.has(key) ? pending.get(key) : present;
    return earlier === undefined || !equals(withoutSecrets(earlier), withoutSecrets(wanted));
  });
  return { changed, settings: new Map(keyed.map(({ key, wanted }) => [key, wanted])) };
}

export const addHost: LocalAction = {
  perform(call) {
    const { args, draft, run } = call;
    const { name, port } = hostOf(call);
    const groups = groupNames(nameOption(call, GROUP_OPTIONS));
    const variables = new Dict(args.values.entries().filter(([key]) => isVariable(key)));
    if (port) variables.set('ansible_ssh_port', port);
    const { inventory: before } = run.fleet;
    const known = before.hosts.get(name);
    const { changed, settings } = compared(call, [
      [['host', name], true, known && true],
      ...groups.map(
        (group): Setting => [['member', group, name], true, known && before.groups.get(group)?.hosts.has(known)],
      ),
      ...variables
        .entries()
        .map(
          ([key, value]): Setting => [['variable', name, toText(key)], value, known?.variables.get(toText(key))?.raw],
        ),
    ]);
    const stored = variables
      .entries()
      .map(([key, value]) => [key, keepingEnvelopes(value, args.slots?.slot(key) ?? null, run.fleet.session)] as const);
    const change = (inventory: Inventory): void => {
      const host = inventory.addHost(name);
      if (!known) inventory.addToGroup(inventory.all, host);
      for (const [key, raw] of stored) {
        host.variables.set(toText(key), {
          raw,
          source: draft.task.source,
          isData: true,
          overrides: host.variables.get(toText(key)),
        });
      }
      for (const group of groups) inventory.addToGroup(inventory.addGroup(group), host);
    };
    const result = Dict.of({ changed, add_host: Dict.of({ host_name: name, groups, host_vars: variables }) });
    return { result, effects: [{ kind: 'inventory', change, settings, addedHost: changed ? name : undefined }] };
  },

  doubt(call, needs): Effect[] {
    const { values, slots } = call.args;
    const { inventory: before } = call.run.fleet;
    const inGroups = groupDoubt(call, GROUP_OPTIONS, needs);
    const written = NAME_OPTIONS.map((option) =>
      call.args.provisional.has(option) ? undefined : values.get(option),
    ).find((name) => typeof name === 'string');
    const name = written === undefined ? undefined : splitPort(written).name;
    const pattern = written === undefined ? patternOfName(call) : new NamePattern([written]);
    const members = name === undefined ? hostsThatMayBeNamed(pattern, call) : before.hosts.has(name) ? [name] : [];
    const keys = slots ? slots.keys().filter(isVariable) : [...values.keys().filter(isVariable), 'ansible_host'];
    if (written === undefined ? pattern.split(':').length > 1 : written !== name) keys.push('ansible_ssh_port');
    const change = (inventory: Inventory): void => {
      for (const { variables } of members.map((member) => inventory.addHost(member)))
        for (const key of keys) define(variables, toText(key), new Unknown(needs), call.draft.task.source);
    };
    const ofKnown: Effect[] =
      members.length === 0
        ? []
        : [
            { kind: 'inventory', change },
            { kind: 'groups', doubt: inGroups, members },
          ];
    if (name !== undefined && members.length > 0) return ofKnown;
    const doubt = { needs, covers: (group: string) => group === 'all' || inGroups.covers(group) };
    const covers = (host: string): boolean => (name === undefined ? !before.host(host) : host === name);
    return [...ofKnown, { kind: 'groups', doubt, newHosts: { needs, covers } }];
  },
};

export const groupBy: LocalAction = {
  perform(call) {
    const { host: hostName, run } = call;
    checkOptions('group_by', call.args.values, ['key', 'parents']);
    if (!call.args.values.has('key'))
      return reportedFailure(new VarforgeError('type', "group_by needs the option 'key'"));
    const key = nameOption(call, ['key']);
    if (typeof key !== 'string' || key === '') throw new VarforgeError('type', "group_by needs text as its 'key'");
    const spelt = (written: Value): string => toText(written).replaceAll(' ', '-');
    const [name, parents] = [spelt(key), [nameOption(call, ['parents']) ?? 'all'].flat().map(spelt)];
    const { inventory: before } = run.fleet;
    const groupOf = (written: string): Group | undefined => before.groups.get(before.groupName(written));
    const known = groupOf(name);
    const { changed, settings } = compared(call, [
      [['member', name, hostName], true, known?.hosts.has(before.host(hostName) as Host)],
      ...parents.map(
        (parent): Setting => [
          ['child', parent, name],
          true,
          known && [...known.parents].includes(groupOf(parent) as Group),
        ],
      ),
    ]);
    const change = (inventory: Inventory): void => {
      const group = inventory.addGroup(name);
      for (const parent of parents) inventory.addChild(inventory.addGroup(parent), group);
      inventory.addToGroup(group, inventory.host(hostName) ?? inventory.addHost(hostName));
    };
    return {
      result: Dict.of({ changed, add_group: name, parent_groups: parents }),
      effects: [{ kind: 'inventory', change, settings }],
    };
  },

  doubt: (call, needs) => [
    { kind: 'groups', doubt: groupDoubt(call, ['key', 'parents'], needs), members: [call.host] },
  ],
};
