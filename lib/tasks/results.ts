import type { Dict } from '../python/dict.js';

const FACETS = ['id', 'host', 'source', 'action', 'register'] as const;

export type Facets = { readonly [Name in (typeof FACETS)[number]]?: string | undefined };

export interface ResultEntry extends Facets {
  readonly result: Dict;
}

interface Numbered {
  readonly entry: ResultEntry;
  readonly position: number;
}

export interface Results {
  find(facets: Facets): Dict | undefined;
  /** The first entry that matches, and that names the payload by its id or its action. */
  findNamed?(facets: Facets): ResultEntry | undefined;
}

/** The module results that a request supplies. There may be one for every payload, so they are indexed. */
export class ResultBook implements Results {
  readonly #byFacet = new Map<string, Numbered[]>();

  constructor(entries: readonly ResultEntry[]) {
    entries.forEach((entry, position) => {
      const facet = FACETS.find((name) => entry[name] !== undefined);
      const key = facet ? `${facet} ${entry[facet]}` : '';
      const list = this.#byFacet.get(key) ?? [];
      list.push({ entry, position });
      this.#byFacet.set(key, list);
    });
  }

  /** The result of the first entry whose given fields all match. */
  find(facets: Facets): Dict | undefined {
    if (facets.action !== 'gather_facts' || facets.register !== undefined) return this.#first(facets)?.result;
    // An entry that lets every task succeed does not say that a host has no facts.
    const tellsOfHost = ({ result }: ResultEntry): boolean =>
      ['ansible_facts', 'failed', 'unreachable'].some((key) => (result.get(key) ?? false) !== false);
    return (this.findNamed(facets) ?? this.#first(facets, tellsOfHost))?.result;
  }

  findNamed(facets: Facets): ResultEntry | undefined {
    return this.#first(facets, ({ id, action }) => id !== undefined || action !== undefined);
  }

  #first(facets: Facets, accepts?: (entry: ResultEntry) => boolean): ResultEntry | undefined {
    if (this.#byFacet.size === 0) return undefined;
    const matches = ({ entry }: Numbered): boolean =>
      FACETS.every((name) => entry[name] === undefined || entry[name] === facets[name]) && (accepts?.(entry) ?? true);
    const keys = ['', ...FACETS.map((name) => `${name} ${facets[name]}`)];
    const found = keys.flatMap((key) => this.#byFacet.get(key)?.find(matches) ?? []);
    return found.sort((left, right) => left.position - right.position)[0]?.entry;
  }
}
