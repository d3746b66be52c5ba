import { createHash } from 'node:crypto';
import { attempt, isSetback } from '../eval/attempt.js';
import { finalize, withoutSecrets } from '../eval/finalize.js';
import type { Tier } from '../eval/layers.js';
import type { Place } from '../eval/resolver.js';
import { Scope } from '../eval/scope.js';
import { OMIT } from '../formats/omit.js';
import { lastPart } from '../formats/plugin-names.js';
import { relativePath } from '../formats/project-files.js';
import type { Host } from '../project/inventory/index.js';
import { toText } from '../python/text.js';

/** What tells apart hosts of one name, such as `web1` in staging and in prod. The cache plugin works it out alike. */
export interface Machine {
  /** A digest of how Ansible reaches it, since an address may be a secret. Absent where that is not known. */
  readonly route?: string | undefined;
  /** The inventory file that lists it, which decides where a route is not known. */
  readonly inventory?: string | undefined;
  /** Its address, if SSH goes straight there. It is never stored. */
  readonly directAddress?: string | undefined;
}

const SSH = /^(?:ssh|smart|paramiko|paramiko_ssh|libssh)$/;
const SSH_ARGUMENTS = ['ansible_ssh_args', 'ansible_ssh_common_args', 'ansible_ssh_extra_args'];

/** After `ansible_<connection>_`, these say where a connection other than SSH leads. */
const TARGET_SETTINGS = ['host', 'port', 'remote', 'instance_id', 'context', 'namespace', 'pod', 'container'];

type Setting = (name: string) => string | undefined;

export function isSameMachine(left: Machine, right: Machine): boolean {
  return left.route && right.route ? left.route === right.route : left.inventory === right.inventory;
}

/** @param tiers The host's inventory and extra variables, without its facts. */
export function machineOf(host: Host, place: Place, tiers: Tier[]): Machine {
  // The template that needs a fact does not itself read the address, so no observer is told.
  const session = { ...place.session, observer: undefined };
  const scope = new Scope({ ...place, session }, tiers);
  const inventory = host.inventoryFile && relativePath(session.project.files, host.inventoryFile);
  const parts = attempt(session, () =>
    routeOf(host.name, (name) => {
      const value = withoutSecrets(finalize(scope.slot(name) ?? null));
      return value === null || value === OMIT ? undefined : toText(value);
    }),
  );
  if (isSetback(parts)) return { inventory };
  const [connection, address, port, ...jumps] = parts;
  const isDirect = connection === 'ssh' && port === '22' && jumps.length === 0;
  const route = createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 32);
  return { route, inventory, directAddress: isDirect ? address : undefined };
}

function routeOf(name: string, setting: Setting): string[] {
  const connection = lastPart(setting('ansible_connection') ?? 'ssh');
  const [address, port] = [setting('ansible_host') ?? name, setting('ansible_port')];
  if (!SSH.test(connection)) {
    const target = TARGET_SETTINGS.map((suffix) => setting(`ansible_${connection}_${suffix}`) ?? '');
    return [connection, address.toLowerCase(), port ?? '', ...target];
  }
  return [
    'ssh',
    (setting('ansible_ssh_host') ?? address).toLowerCase(),
    setting('ansible_ssh_port') ?? port ?? '22',
    ...SSH_ARGUMENTS.flatMap((each) => jumpWords(setting(each) ?? '')),
  ];
}

/** Private addresses repeat behind different jump hosts. Paths and user names differ between controllers. */
function jumpWords(sshArguments: string): string[] {
  if (!/Proxy(?:Jump|Command)|(?:^|\s)-J/i.test(sshArguments)) return [];
  const words = sshArguments.split(/[\s"'=,]+/).filter((word) => word !== '' && !word.includes('/'));
  return words.map((word) => word.slice(word.lastIndexOf('@') + 1));
}
