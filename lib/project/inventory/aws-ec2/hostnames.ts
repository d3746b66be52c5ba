import { writtenText } from '../../../formats/source-values.js';
import { Dict } from '../../../python/dict.js';
import { isTruthy } from '../../../python/protocols.js';
import { toText } from '../../../python/text.js';
import type { Value } from '../../../python/values.js';
import { NeedsAnsible } from '../needs-ansible.js';
import type { PluginOptions } from '../plugin-options.js';
import { tagsOf } from './instance.js';

/** `hostnames` calls an instance's fields by the names of EC2's filters. */
const FIELDS: ReadonlyMap<string, readonly string[]> = new Map([
  ...`architecture client-token hypervisor image-id instance-id instance-lifecycle instance-type key-name owner-id
    platform private-dns-name private-ip-address reservation-id root-device-name root-device-type subnet-id
    virtualization-type vpc-id`
    .split(/\s+/)
    .map((name): [string, string[]] => [name, [name.replaceAll('-', '_')]]),
  ['availability-zone', ['placement', 'availability_zone']],
  ['dns-name', ['public_dns_name']],
  ['instance-state-name', ['state', 'name']],
  ['ip-address', ['public_ip_address']],
  ['network-interface.addresses.private-ip-address', ['private_ip_address']],
  ['placement-group-name', ['placement', 'group_name']],
  ['tenancy', ['placement', 'tenancy']],
]);

/** The other filters. Any word that is no filter's name stands for itself. */
const OTHER_FIELD =
  /^(?:(?:block-device-mapping|iam-instance-profile|instance|network-interface|product-code)\..*|affinity|group-(?:id|name)|host-id|instance-state-code|ipv6-address|kernel-id|launch-(?:index|time)|monitoring-state|product-code|ramdisk-id|reason|requester-id|source-dest-check|spot-instance-request-id|state-reason-(?:code|message)|tag(?:-key|-value)?)$/;

const DEFAULT_HOSTNAMES = ['dns-name', 'private-dns-name'];

/** Applies the filters of an entry such as `tag:Name | lower`. */
export type ApplyFilters = (value: Value, filters: string) => Value;

type Namer = (instance: Dict) => string[];

/** `tag:Name` gives the tag's value, and `tag:Name=web` gives `Name_web` where the tag has that value. */
function tagValues(wanted: string, instance: Dict): Value {
  const found = wanted.split(',').flatMap((entry) => {
    const [key = '', required] = entry.split('=');
    const value = tagsOf(instance).get(key);
    if (required === undefined) return value || [];
    return value === required ? `${key}_${required}` : [];
  });
  return found.length === 1 && !wanted.includes(',') ? (found[0] as Value) : found;
}

function fieldOf(instance: Dict, path: readonly string[]): Value {
  return path.reduce<Value>((value, name) => (value instanceof Dict && value.get(name)) || null, instance);
}

/** Names the hosts of an instance by the `hostnames` option. */
export class Hostnames {
  readonly #namers: readonly Namer[];

  constructor(
    private readonly options: PluginOptions,
    private readonly applyFilters: ApplyFilters,
    private readonly safeName: (name: string) => string,
  ) {
    const given = options.get('hostnames') ?? [];
    const entries = Array.isArray(given) ? given : toText(given).split(/\s*,\s*/);
    this.#namers = (entries.length > 0 ? entries : DEFAULT_HOSTNAMES).map((entry) => this.#namerOf(entry));
  }

  /** None if no entry names the instance, which is then left out. */
  of(instance: Dict): string[] {
    if (this.options.flag('allow_duplicated_hosts')) return this.#namers.flatMap((namer) => namer(instance));
    for (const namer of this.#namers) {
      const [name] = namer(instance);
      if (name !== undefined) return [name];
    }
    return [];
  }

  #namerOf(entry: Value): Namer {
    if (entry instanceof Dict) return this.#prefixedNamer(entry);
    const written = writtenText(entry);
    if (written === undefined)
      throw this.options.refusal('hostnames', 'a list of texts, or of dictionaries with a name');
    const bar = written.indexOf('|');
    const read = this.#readerOf(bar < 0 ? written : written.slice(0, bar).trim());
    return (instance) => {
      const value = bar < 0 ? read(instance) : this.applyFilters(read(instance), written.slice(bar));
      return [value]
        .flat()
        .filter(isTruthy)
        .map((name) => this.#withoutColon(toText(name)));
    };
  }

  #prefixedNamer(entry: Dict): Namer {
    const names = this.#namerOf(entry.get('name') ?? null);
    const prefixes = entry.has('prefix') ? this.#namerOf(entry.get('prefix') ?? null) : undefined;
    const separator = toText(entry.get('separator') ?? '_');
    return (instance) => {
      const [prefix] = prefixes?.(instance) ?? [];
      const own = names(instance);
      return prefix === undefined ? own : own.slice(0, 1).map((name) => this.#withoutColon(prefix + separator + name));
    };
  }

  /** A colon would be taken for the start of a port. */
  #withoutColon(name: string): string {
    return name.includes(':') ? this.safeName(name) : name;
  }

  #readerOf(name: string): (instance: Dict) => Value {
    if (name.startsWith('tag:')) return (instance) => tagValues(name.slice('tag:'.length), instance);
    const path = FIELDS.get(name);
    if (path) return (instance) => fieldOf(instance, path);
    if (!OTHER_FIELD.test(name)) return () => name;
    throw new NeedsAnsible(
      `'${name}' is not supported in the aws_ec2 option 'hostnames'`,
      this.options.sourceOf('hostnames'),
    );
  }
}
