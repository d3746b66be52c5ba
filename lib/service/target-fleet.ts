import { splitSource } from '../diagnostics/diagnostic.js';
import { locating } from '../diagnostics/errors.js';
import { readText } from '../formats/project-files.js';
import type { FactSupply } from '../hosts/fleet.js';
import { type Assumption, SETTINGS_FILE } from '../project/estate/settings.js';
import type { Target } from '../project/estate/targets.js';
import { searchableText } from '../project/estate/walk.js';
import type { Inventory } from '../project/inventory/index.js';
import type { Project } from '../project/project.js';
import { Dict } from '../python/dict.js';
import { dumpJson } from '../python/json.js';
import type { CompilingOperation } from './open-fleet.js';
import type { Call } from './protocol/call.js';

function extraVarsFilesOf({ extraVars, extraVarsFiles }: Target, project: Project): { name: string; text: string }[] {
  const files = extraVarsFiles
    // The base of a change may not have the file yet.
    .filter(({ name }) => project.files.kind(project.resolve(name)))
    .map(({ name, source }) => ({
      name,
      text: locating(source, () => readText(project.files, project.resolve(name))),
    }));
  if (!extraVars) return files;
  // The blank lines make a fault in a value point at `extra_vars`.
  const above = '\n'.repeat(splitSource(extraVars.source ?? ':1').line - 1);
  return [...files, { name: SETTINGS_FILE, text: above + dumpJson(extraVars.value) }];
}

/** The request as if it had named this one target. What the request itself gives wins. */
export function narrowedTo<Op extends CompilingOperation>(call: Call<Op>, target: Target, project: Project): Call<Op> {
  const { inventory, hosts, extraVarsFiles = [] } = call.request;
  const request = {
    ...call.request,
    playbook: target.playbook,
    inventory: inventory?.length ? inventory : target.inventory,
    hosts: hosts ?? target.limit,
    extraVarsFiles: [...extraVarsFilesOf(target, project), ...extraVarsFiles],
  };
  return { ...call, request };
}

/** A file of the project that came with the request, as `-e @FILE` sends it, is on each side that side's own. */
export function withFilesOfBase<Op extends CompilingOperation>(call: Call<Op>, base: Project, head: Project): Call<Op> {
  const textIn = (project: Project, name: string): string | undefined =>
    project.files.kind(project.resolve(name)) === 'file'
      ? searchableText(project.files, project.resolve(name))
      : undefined;
  const extraVarsFiles = call.request.extraVarsFiles?.map((file) =>
    textIn(head, file.name) === file.text ? { ...file, text: textIn(base, file.name) ?? '{}' } : file,
  );
  return { ...call, request: { ...call.request, extraVarsFiles } };
}

/** Puts the facts that varforge.yml assumes beneath those that are given or cached. */
export function withAssumedFacts(
  supply: FactSupply,
  assumptions: readonly Assumption[],
  inventory: Inventory,
): FactSupply {
  if (assumptions.length === 0) return supply;
  const matched = assumptions.map(({ hosts, facts }) => ({
    facts,
    names: new Set(locating(hosts.source, () => inventory.match(hosts.name)).map(({ name }) => name)),
  }));
  const mayHave = (name: string): boolean => supply.mayHave(name) || matched.some(({ facts }) => facts.has(name));
  return {
    mayHave,
    factsOf(host, machine) {
      const assumed = matched.reduce(
        (all, { names, facts }) => (names.has(host) ? all.update(facts) : all),
        new Dict(),
      );
      return supply.factsOf(host, machine).assuming(assumed, mayHave);
    },
  };
}
