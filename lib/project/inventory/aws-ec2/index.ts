import { checkDeadline } from '../../../diagnostics/budget.js';
import { locating } from '../../../diagnostics/errors.js';
import { compareText } from '../../../python/code-points.js';
import type { Dict } from '../../../python/dict.js';
import { toText } from '../../../python/text.js';
import type { Value } from '../../../python/values.js';
import type { Definition, ReadonlyDefinitions } from '../../definitions.js';
import { Constructed, type Evaluate, type EvaluationTarget } from '../constructed.js';
import type { Ec2Listing, List } from '../listing.js';
import { type Host, safeGroupName, shortName } from '../members.js';
import { PluginOptions, revealed } from '../plugin-options.js';
import type { SourceWriter } from '../source-writer.js';
import { Hostnames } from './hostnames.js';
import { instanceVariables, tagsOf } from './instance.js';
import { ec2Query, refuseUnsupported } from './options.js';

/** The `amazon.aws.aws_ec2` plugin. It refuses what it does not support before it changes the inventory. */
export function readEc2Source(written: Dict, writer: SourceWriter, evaluate: Evaluate, list: List): void {
  refuseUnsupported(written);
  const { inventory } = writer;
  const options = new PluginOptions(written, writer, evaluate);
  const safeName = options.flag('use_contrib_script_compatible_sanitization') ? contribSafeName : safeGroupName;
  const over = (variables: ReadonlyDefinitions): EvaluationTarget => ({
    inventory,
    variables,
    useExtraVars: options.usesExtraVars,
  });
  const applyFilters = (value: Value, filters: string): Value =>
    locating(options.sourceOf('hostnames'), () =>
      revealed(evaluate(`name ${filters}`, over(asData([['name', value]])))),
    );
  const hostnames = new Hostnames(options, applyFilters, safeName);
  const { instances, forbiddenRegions }: Ec2Listing = JSON.parse(list(ec2Query(options)));
  if (forbiddenRegions.length > 0) {
    const message = `EC2 may not be listed in ${forbiddenRegions.join(', ')}, so any hosts there are missing`;
    writer.project.warn({ code: 'forbidden', message, source: options.sourceOf('strict_permissions') });
  }

  inventory.isReusable = false;
  const group = inventory.addGroup('aws_ec2');
  inventory.addChild(inventory.all, group);
  const constructed = new Constructed(options, writer, evaluate, safeName);
  const source = options.sourceOf('plugin');
  for (const instance of instances.map(instanceVariables)) {
    checkDeadline();
    const variables = asData(hostVariables(instance, options));
    for (const name of hostnames.of(instance)) {
      const host = writer.addHost(name);
      inventory.addToGroup(group, host);
      for (const [variable, { raw }] of variables) writer.setOnHost(host, variable, raw, source, true);
      constructed.compose(host, over(variables));
      constructed.join(host, constructed.conditionalGroups(over(ownVariables(host, writer))));
      // Each rule sees the groups that those before it have made.
      for (const rule of constructed.keyedRules()) {
        constructed.join(host, constructed.keyedGroups(rule, host, over(ownVariables(host, writer))));
      }
    }
  }
}

function contribSafeName(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

/** Whoever can tag an instance writes these, so they are never taken for expressions. */
function asData(entries: readonly (readonly [string, Value])[]): Map<string, Definition> {
  return new Map(entries.map(([name, raw]) => [name, { raw, isData: true }]));
}

function hostVariables(instance: Dict, options: PluginOptions): [string, Value][] {
  const tags = options.flag('use_contrib_script_compatible_ec2_tag_keys') ? tagsOf(instance).entries() : [];
  const [prefix, suffix] = ['hostvars_prefix', 'hostvars_suffix'].map((option) => toText(options.get(option) ?? ''));
  return [...instance.entries(), ...tags.map(([key, value]) => [`ec2_tag_${key}`, value] as const)].map(
    ([name, value]) => [`${prefix}${name}${suffix}`, value],
  );
}

/** `groups` and `keyed_groups` see these, and not the variables of the host's groups. */
function ownVariables(host: Host, { inventory }: SourceWriter): ReadonlyDefinitions {
  const groupNames = inventory.groupsOf(host).flatMap(({ name }) => (name === 'all' ? [] : name));
  const magic = asData([
    ['inventory_file', host.inventoryFile ?? null],
    ['inventory_dir', host.inventoryDir ?? null],
    ['inventory_hostname', host.name],
    ['inventory_hostname_short', shortName(host)],
    ['group_names', groupNames.sort(compareText)],
  ]);
  return new Map([...host.variables, ...magic]);
}
