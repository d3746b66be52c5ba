import { VarforgeError } from '../diagnostics/errors.js';
import { withoutSecrets } from '../eval/finalize.js';
import { Layer, type Tier } from '../eval/layers.js';
import { OMIT } from '../formats/omit.js';
import { definitionOf } from '../project/definitions.js';
import type { Host } from '../project/inventory/index.js';
import { isTruthy } from '../python/protocols.js';
import type { Value } from '../python/values.js';
import type { Fleet } from './fleet.js';

/** The name that a finalized `delegate_to` gives; `undefined` where it is `omit`. */
export function delegateName(finalized: Value): string | undefined {
  if (finalized === OMIT) return undefined;
  const name = withoutSecrets(finalized);
  if (!isTruthy(name)) throw new VarforgeError('template', 'delegate_to names no host');
  if (typeof name !== 'string') throw new VarforgeError('type', 'delegate_to must name one host');
  return name;
}

/** A name that the inventory lacks is still a host, with the variables of `all` and its own host_vars. */
export function delegateHost(fleet: Fleet, name: string): Host {
  return fleet.host(name) ?? fleet.stranger(name);
}

/** In a delegate's scope, `inventory_hostname` still names the original host. */
export function originalNameTier(original: string): Tier {
  return Layer.inert('local', new Map([['inventory_hostname', definitionOf(original)]]), 'magic variables');
}
