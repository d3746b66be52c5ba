import type { Definition } from '../../project/definitions.js';
import type { Value } from '../../python/values.js';
import { inPrecedenceOrder, type Tier } from '../layers.js';
import type { Claims, OwnNames } from './own-names.js';
import { SharedFields } from './shared-fields.js';

/** What the shared tiers say of one name. */
export interface Resolution {
  readonly definition: Definition | undefined;
  readonly tier: Tier | undefined;
  /** The weakest rank at which a scope's own tier beats it. */
  readonly rank: number;
  readonly claims: Claims;
  /** What the definition's template gave without reading anything that a scope could have of its own. */
  common: Value | undefined;
  /** The version of the fleet's own names for which that holds. */
  version: number;
}

/** The tiers that hosts with the same groups have in common at one point of a run. None of them ever changes. */
export class SharedTiers {
  /** Weakest first. */
  readonly tiers: readonly Tier[];
  readonly isProvisional: boolean;
  readonly #resolutions = new Map<string, Resolution>();
  #fields: SharedFields | undefined;

  constructor(
    tiers: Tier[],
    readonly ownNames: OwnNames,
  ) {
    this.tiers = inPrecedenceOrder(tiers);
    this.isProvisional = tiers.some(({ isProvisional }) => isProvisional);
  }

  resolve(name: string): Resolution {
    return this.#resolutions.get(name) ?? this.#resolveAfresh(name);
  }

  /** Those of one task. They are dropped once a name that they may have read has got a new claim. */
  fieldsOf(task: object): SharedFields {
    const { version } = this.ownNames;
    if (this.#fields?.task !== task || this.#fields.version !== version) this.#fields = new SharedFields(task, version);
    return this.#fields;
  }

  #resolveAfresh(name: string): Resolution {
    let definition: Definition | undefined;
    let index = this.tiers.length;
    while (!definition && index > 0) definition = (this.tiers[--index] as Tier).get(name);
    const tier = definition && this.tiers[index];

    const claims = this.ownNames.claimsOn(name);
    const resolution = { definition, tier, rank: tier?.rank ?? 0, claims, common: undefined, version: -1 };
    this.#resolutions.set(name, resolution);
    return resolution;
  }
}
