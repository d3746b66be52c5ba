import type { VarforgeError } from '../../../diagnostics/errors.js';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { sourceOfKey } from '../../../formats/source-values.js';
import { Dict } from '../../../python/dict.js';
import { isTruthy } from '../../../python/protocols.js';
import { toText } from '../../../python/text.js';
import type { Value } from '../../../python/values.js';
import type { Ec2Filters, Ec2Query } from '../listing.js';
import { NeedsAnsible } from '../needs-ansible.js';
import type { PluginOptions } from '../plugin-options.js';

/** The `cache` options and `region` change where the plugin asks, and not what it finds. */
const SUPPORTED = `plugin regions region aws_region profile aws_profile filters include_filters exclude_filters
  strict_permissions hostnames allow_duplicated_hosts hostvars_prefix hostvars_suffix compose groups keyed_groups strict
  leading_separator use_extra_vars use_contrib_script_compatible_ec2_tag_keys use_contrib_script_compatible_sanitization
  cache cache_connection cache_plugin cache_prefix cache_timeout`.split(/\s+/);

/** These do nothing while they are false or empty. */
const SWITCHES = ['use_ssm_inventory', 'route53_enabled', 'route53_hostnames', 'route53_excluded_zones'];

const STATE_FILTER = 'instance-state-name';
const LIVING_STATES = ['running', 'pending', 'stopping', 'stopped'];

/** It becomes part of a host name that is sent signed requests. */
const REGION = /^[a-z]{2,4}(?:-[a-z]+)+-\d+$/;

export function refuseUnsupported(options: Dict): void {
  const name = options
    .keys()
    .map(toText)
    .find((key) => !SUPPORTED.includes(key) && (!SWITCHES.includes(key) || isTruthy(options.get(key) ?? null)));
  if (name === undefined) return;
  const cause = `the aws_ec2 option '${name}' is not supported`;
  throw new NeedsAnsible(cause, sourceOfKey(options, name), didYouMean(name, SUPPORTED));
}

export function ec2Query(options: PluginOptions): Ec2Query {
  const filterSets = (option: string): Ec2Filters[] =>
    [options.templated(option) ?? []].flat().map((set) => filtersOf(set, option, options));
  const own = filtersOf(options.templated('filters') ?? new Dict(), 'filters', options);
  const more = filterSets('include_filters');
  const isFiltered = isTruthy(options.templated('filters') ?? null);
  const profile = options.templated('profile') ?? options.templated('aws_profile') ?? null;
  return {
    kind: 'ec2',
    regions: regionsOf(options),
    include: isFiltered || more.length === 0 ? [own, ...more] : more,
    exclude: filterSets('exclude_filters'),
    profile: isTruthy(profile) ? toText(profile) : undefined,
    skipsForbiddenRegions: !options.flag('strict_permissions', true),
  };
}

function regionsOf(options: PluginOptions): string[] {
  const given = options.templated('regions') ?? [];
  const regions = Array.isArray(given) ? given.map(toText) : toText(given).split(/\s*,\s*/);
  if (regions.every((region) => REGION.test(region))) return [...new Set(regions)];
  throw options.refusal('regions', 'a list of regions, such as us-east-1');
}

function filtersOf(given: Value, option: string, options: PluginOptions): Ec2Filters {
  const refusal = (): VarforgeError =>
    options.refusal(
      option,
      `${option === 'filters' ? 'a dictionary' : 'a list of dictionaries'} of values by filter name`,
    );
  if (!(given instanceof Dict)) throw refusal();
  const textOf = (value: Value): string => {
    if (typeof value === 'object') throw refusal();
    return typeof value === 'boolean' ? String(value) : toText(value);
  };
  const entries = given.entries().map(([name, values]) => [toText(name), [values].flat().map(textOf)]);
  return { [STATE_FILTER]: LIVING_STATES, ...Object.fromEntries(entries) };
}
