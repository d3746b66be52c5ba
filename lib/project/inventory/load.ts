import { posix } from 'node:path';
import { checkDeadline, nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { mergeNeeds, UnknownValue } from '../../diagnostics/unknown.js';
import type { AnsibleConfig } from '../../formats/ansible-config.js';
import { type EntryKind, isInside } from '../../formats/project-files.js';
import { compileRegex } from '../../python/regex/index.js';
import { define } from '../definitions.js';
import type { Project } from '../project.js';
import { splitPort } from './address.js';
import { EnabledPlugins } from './enabled-plugins.js';
import { Inventory } from './inventory.js';
import { expandRanges } from './ranges.js';
import { readSourceFile, type SourceServices } from './source-file.js';

const NOT_SOURCES = /^\.|^(?:host_vars|group_vars|vars_plugins)$/;

/** @param sources Files, directories and host lists. With none, and none brought, those of the settings are read. */
export function loadInventory(
  project: Project,
  sources: readonly string[],
  services: SourceServices,
  servicesForBrought = services,
): Inventory {
  const inventory = new Inventory(project.config);
  const enabled = new EnabledPlugins(project.config);
  const kindOf = (path: string): EntryKind | undefined => holderOf(project, path).files.kind(path);
  const isHostList = (source: string): boolean => source.includes(',') && !kindOf(project.resolve(source));
  inventory.sources = sourcesOf(project, sources).map((source) =>
    isHostList(source) ? source : project.resolve(source),
  );
  const folders = inventory.sources
    .filter((source) => !isHostList(source))
    .map((path) => (kindOf(path) === 'directory' ? path : posix.dirname(path)));
  inventory.sourceFolders = folders.filter((folder, index) => folders.lastIndexOf(folder) === index);
  for (const source of inventory.sources) {
    if (isHostList(source)) {
      readHostList(source, inventory, enabled);
      continue;
    }
    const holder = holderOf(project, source);
    const loading = {
      project: holder,
      inventory,
      enabled,
      ansible: project.files.installation?.ansible,
      ...(holder === project ? services : servicesForBrought),
    };
    for (const path of sourceFiles(holder, source)) {
      try {
        readSourceFile(path, loading);
      } catch (error) {
        if (!(error instanceof UnknownValue)) throw error;
        inventory.unopened = mergeNeeds(inventory.unopened, error.needs);
        inventory.isReusable = false;
      }
    }
  }
  inventory.reconcile();
  return inventory;
}

/** A brought file that `named` does not place follows the others. */
function sourcesOf(project: Project, named: readonly string[]): readonly string[] {
  const placed = named.map((source) => project.resolve(source)).filter((path) => holderOf(project, path) !== project);
  const brought = (project.brought?.sources ?? []).filter((path) => !placed.some((source) => isInside(source, path)));
  if (named.length + brought.length > 0) return [...named, ...brought];
  const configured = project.config.get('DEFAULT_HOST_LIST');
  return project.config.isSet('DEFAULT_HOST_LIST') ? configured : configured.filter((path) => project.files.kind(path));
}

/** A brought file stands in for the repo's file of the same name, but a folder of the repo stays the repo's. */
function holderOf(project: Project, path: string): Project {
  const { brought } = project;
  const kind = brought?.files.kind(path);
  return brought && (kind === 'file' || (kind && !project.files.kind(path))) ? brought : project;
}

function readHostList(source: string, inventory: Inventory, enabled: EnabledPlugins): void {
  if (!enabled.has('host_list') && !enabled.has('advanced_host_list')) {
    throw new VarforgeError(
      'syntax',
      `a list of hosts needs the inventory plugin 'host_list', and enable_plugins is '${enabled}'`,
    );
  }
  const expands = enabled.comesFirst('advanced_host_list', 'host_list');
  const addresses = source.split(',').flatMap((text) => {
    const address = splitPort(text.trim());
    if (!address.name.includes('[')) return address;
    return expands
      ? expandRanges(address.name).map((name) => ({ ...address, name }))
      : { name: text.trim(), port: undefined };
  });
  for (const { name, port } of addresses) {
    if (name === '' || inventory.hosts.has(name)) continue;
    // Ansible prints the missing folder as text.
    const host = inventory.addHost(name, { inventoryFile: source, inventoryDir: 'None' });
    if (port) define(host.variables, 'ansible_port', port);
    inventory.addToGroup(inventory.ungrouped, host);
  }
}

function sourceFiles(project: Project, source: string): string[] {
  const paths = filesOf(project, source);
  if (paths.length > 0) return paths;
  throw new VarforgeError('not-found', `the directory '${project.relative(source)}' holds no inventory file`, {
    hint: 'Hidden files, and those with an ending in inventory_ignore_extensions, are skipped.',
  });
}

function filesOf(project: Project, path: string): string[] {
  const kind = project.files.kind(path);
  if (kind !== 'file' && isInside(project.files.root, path) && project.unopened.isOutOfReach(path)) return [path];
  if (kind === undefined) throw missingSource(project, path);
  if (kind === 'file') return [path];
  checkDeadline();
  const names = project.unopened.list(path).filter((name) => !isPassedOver(project.config, name));
  return nested(() => names.flatMap((name) => filesOf(project, posix.join(path, name))));
}

/** Whether an entry of an inventory directory is no source. */
export function isPassedOver(config: AnsibleConfig, name: string): boolean {
  return (
    NOT_SOURCES.test(name) ||
    config.get('INVENTORY_IGNORE_EXTS').some((ending) => name.endsWith(ending)) ||
    config.get('INVENTORY_IGNORE_PATTERNS').some((pattern) => compileRegex(pattern).search(name))
  );
}

function missingSource(project: Project, path: string): VarforgeError {
  const shown = project.relative(path);
  if (!isInside(project.files.root, path) && !project.files.installation?.ansible) {
    return new VarforgeError('not-found', `the inventory source '${shown}' is outside the project, and is not read`, {
      hint: 'Name it with -i, or add --trust. A request brings it in `inventoryFiles`.',
    });
  }
  const hint = /\s#/.test(shown)
    ? 'In ansible.cfg, a comment after a value starts with ; and not with #.'
    : didYouMean(posix.basename(path), project.files.list(posix.dirname(path)));
  return new VarforgeError('not-found', `the inventory source '${shown}' does not exist`, { hint });
}
