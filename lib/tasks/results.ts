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
    if (this.#byFacet.size === 0) return undefined;
    const matches = ({ entry }: Numbered): boolean =>
      FACETS.every((name) => entry[name] === undefined || entry[name] === facets[name]);
    const keys = ['', ...FACETS.map((name) => `${name} ${facets[name]}`)];
    const found = keys.flatMap((key) => this.#byFacet.get(key)?.find(matches) ?? []);
    return found.sort((left, right) => left.position - right.position)[0]?.entry.result;
  }
}
