import { RANKS } from '../precedence.js';

/** What is known of one name. */
export interface Claims {
  /** One bit for each rank at which some host or loop item may define it. */
  ranks: number;
}

export function bitOf(rank: number): number {
  return 1 << rank;
}

/** The names that the hosts of a fleet define for themselves, so that a lookup of any other skips their own tiers. */
export class OwnNames {
  /** Rises when a name that has been met before gets a new claim. */
  version = 0;
  readonly #claims = new Map<string, Claims>();

  /** @param mayBeFact Facts are too many to list. */
  constructor(private readonly mayBeFact: (name: string) => boolean) {}

  claimsOn(name: string): Claims {
    let claims = this.#claims.get(name);
    if (!claims) {
      claims = { ranks: this.mayBeFact(name) ? bitOf(RANKS.facts) : 0 };
      this.#claims.set(name, claims);
    }
    return claims;
  }

  claim(names: Iterable<string>, rank: number): void {
    const bit = bitOf(rank);
    for (const name of names) {
      const known = this.#claims.get(name);
      if (known && (known.ranks & bit) === 0) this.version++;
      (known ?? this.claimsOn(name)).ranks |= bit;
    }
  }
}
