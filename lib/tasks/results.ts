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

interface Index {
  readonly names: readonly (keyof Facets)[];
  readonly entries: Map<string, Numbered[]>;
}

function keyOf(facets: Facets, names: Index['names']): string {
  return JSON.stringify(names.map((name) => facets[name]));
}

export interface Results {
  find(facets: Facets): Dict | undefined;
  /** The first entry that matches, and that names the payload by its id or its action. */
  findNamed?(facets: Facets): ResultEntry | undefined;
}

/** The module results that a request supplies. There may be one for every payload, so they are indexed. */
export class ResultBook implements Results {
  /** By the names of the facets that an entry gives, and then by their values. */
  readonly #indexes = new Map<string, Index>();

  constructor(entries: readonly ResultEntry[]) {
    entries.forEach((entry, position) => {
      const names = FACETS.filter((name) => entry[name] !== undefined);
      const index: Index = this.#indexes.get(names.join()) ?? { names, entries: new Map() };
      this.#indexes.set(names.join(), index);
      const key = keyOf(entry, names);
      const list = index.entries.get(key) ?? [];
      list.push({ entry, position });
      index.entries.set(key, list);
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
    let first: Numbered | undefined;
    for (const { names, entries } of this.#indexes.values()) {
      const found = entries.get(keyOf(facets, names))?.find(({ entry }) => accepts?.(entry) ?? true);
      if (found && (!first || found.position < first.position)) first = found;
    }
    return first?.entry;
  }
}
