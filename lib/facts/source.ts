import type { Machine } from '../hosts/machine.js';
import type { Dict } from '../python/dict.js';
import type { UpdateOptions } from './update.js';
import type { FactMarks, VaultScreen } from './vault-screen.js';

/** Each inventory host's name, with its `ansible_host`. */
export type HostAddresses = ReadonlyMap<string, string | undefined>;

/** What a source knows of one host. */
export interface Observation extends Pick<UpdateOptions, 'isPolled' | 'receivedAt'> {
  readonly host: string;
  readonly facts: Dict;
  /** Epoch milliseconds. */
  readonly observedAt: number;
  /** Given for a file of Ansible's own cache, which also holds what `set_fact` made. */
  readonly marks?: FactMarks | undefined;
}

/** One file or machine. */
export interface Delivery {
  /** Names it in reports. */
  readonly origin: string;
  /** When its time to live began, if that is known before it is opened. Epoch milliseconds. */
  readonly receivedAt?: number | undefined;
  /** `undefined` if it belongs to no host. A `VarforgeError` fails this delivery alone. */
  open(): Promise<Observation | undefined>;
}

/** Somewhere that facts come from. To add one, implement this and list it in adapters/facts/refresh-sources.ts. */
export interface FactSource {
  deliveries(hosts: HostAddresses): Promise<readonly Delivery[]>;
}

export interface RefreshOptions {
  /** Facts whose values are not stored. Default: `ansible_env`. */
  readonly dropFacts?: readonly string[] | undefined;
  /** Facts that the caller knows to hold no secret, although they may have been computed from one. */
  readonly keepFacts?: readonly string[] | undefined;
  readonly screen: VaultScreen;
  /** The facts of a host that is not here go by its name alone. */
  readonly machines?: ReadonlyMap<string, Machine> | undefined;
  /** False for an import, which brings back facts that were deleted. */
  readonly isRefresh: boolean;
  /** Epoch milliseconds after which no more hosts are begun. */
  readonly deadline?: number | undefined;
}

/** How one project's scope is refreshed. */
export interface RefreshSetup extends Pick<RefreshOptions, 'dropFacts' | 'keepFacts'> {
  /** Inventory sources, where the request names none. */
  readonly inventory?: string[] | undefined;
  /** By the name that the report gives them. */
  readonly sources: ReadonlyMap<string, FactSource>;
}
