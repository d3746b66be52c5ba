import { posix } from 'node:path';
import { VarforgeError } from '../diagnostics/errors.js';
import { refusingSecrets } from '../eval/marks.js';
import type { Session } from '../eval/session.js';
import type { AnsibleConfig } from '../formats/ansible-config.js';
import { BroughtFiles } from '../project/brought-files.js';
import { type Inventory, loadInventory, type SourceServices } from '../project/inventory/index.js';
import { Project } from '../project/project.js';
import { readConfig } from '../project/read-config.js';
import type { Value } from '../python/values.js';
import { fromRequestFile } from './extra-variables.js';
import type { RequestOf } from './protocol/request.js';

/** `prod/hosts.ini` or `inventory/prod`, but no file deeper in an inventory's folder, such as its credentials. */
const INVENTORY_PATH = /(?:^|\/)(?:[^/]*(?:inventor|hosts)[^/]*|inventor(?:y|ies)\/[^/.][^/]*)$/;

type InventoryFields = Pick<RequestOf<'inventory'>, 'inventory' | 'inventoryFiles'>;

/** The files of `inventoryFiles`, read with the settings of the repo. Their templates are the request's own. */
class BroughtProject extends Project {
  override readonly config: AnsibleConfig;
  readonly sources: readonly string[];

  constructor(repo: Project, given: readonly { name: string; text: string }[], vaultPasswords: readonly string[]) {
    const files = new BroughtFiles(repo.files.root, given);
    super(files, vaultPasswords, repo.warn);
    this.config = repo.config;
    this.sources = files.sources;
  }

  override adopt(raw: Value): Value {
    return fromRequestFile(raw);
  }
}

/** Where a request may not read secrets, its own sources may not use the service's rights in other ways either. */
function restricted({ evaluate }: SourceServices): SourceServices {
  return {
    evaluate: (expression, target) => refusingSecrets(() => evaluate(expression, target)),
    list(): never {
      const hint = 'Put the source in the project, or deploy with VARFORGE_ALLOW_REVEAL=true.';
      throw new VarforgeError('forbidden', 'a source in the request may not list machines here', { hint });
    },
  };
}

/** Host names cannot be masked, so a request could read any secret file by naming it as an inventory. */
function refuseSecretsAsHosts({ hosts }: Inventory, project: Project): void {
  const { files } = project;
  const configured = readConfig(files, new Map()).get('DEFAULT_HOST_LIST');
  const isInventory = (path: string): boolean =>
    configured.includes(path) ||
    configured.includes(posix.dirname(path)) ||
    INVENTORY_PATH.test(project.relative(path));
  for (const path of new Set(Array.from(hosts.values(), ({ inventoryFile }) => inventoryFile))) {
    if (!path || files.kind(path) !== 'file' || isInventory(path) || !project.isSecretFile(path)) continue;
    throw new VarforgeError(
      'forbidden',
      `'${project.relative(path)}' is a secret file, and not known as an inventory`,
      {
        hint: "Name it in ansible.cfg, or give it a name with 'inventory' or 'hosts' in it.",
      },
    );
  }
}

export function openInventory(
  { inventory: sources = [], inventoryFiles = [] }: InventoryFields,
  { project, allowsReveal }: Session,
  services: SourceServices,
  vaultPasswords: readonly string[],
): Inventory {
  const load = (): Inventory =>
    loadInventory(project, sources, services, allowsReveal ? services : restricted(services));
  if (inventoryFiles.length > 0) project.brought = new BroughtProject(project, inventoryFiles, vaultPasswords);
  // A request may list hosts in place of a file, and a warm function must not keep every such list.
  const isOwn = inventoryFiles.length > 0 || sources.some((source) => source.includes(','));
  const inventory = isOwn
    ? load()
    : project.keep(`inventory ${JSON.stringify(sources)}`, load, ({ isReusable }) => isReusable);
  if (!allowsReveal && sources.length > 0 && !inventory.isReusable) refuseSecretsAsHosts(inventory, project);
  if (inventory.sources.length === 0) {
    const hint = 'Name one with -i, or under `inventory` in ansible.cfg.';
    project.warn({ code: 'not-found', message: 'there is no inventory, so only localhost is known', hint });
  }
  return inventory;
}
