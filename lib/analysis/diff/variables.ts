import { isSetback } from '../../eval/attempt.js';
import type { Scope } from '../../eval/scope.js';
import type { Fleet } from '../../hosts/fleet.js';
import { type HostClass, HostClasses } from '../../hosts/host-class.js';
import type { CauseFinder, Sides } from './causes.js';
import type { Changes, Side } from './changes.js';
import type { Fingerprints } from './fingerprint.js';
import { Lineages } from './lineage.js';

/** What the parts of one diff share. */
export interface Comparison {
  readonly fleets: Sides<Fleet>;
  readonly changes: Changes;
  readonly causes: CauseFinder;
  readonly fingerprints: Fingerprints;
}

/** Compares the variables that `vars` would list, host by host. */
export class VariableComparison {
  readonly #hostClasses: Sides<HostClasses>;
  /** For two host classes, the names that are not known to be alike for all their hosts. */
  readonly #open = new WeakMap<HostClass, WeakMap<HostClass, readonly string[]>>();

  constructor(private readonly comparison: Comparison) {
    this.#hostClasses = [new HostClasses(comparison.fleets[0]), new HostClasses(comparison.fleets[1])];
  }

  compare(host: string, scopes: Sides<Scope>): void {
    const [earlier, later] = [this.#hostClasses[0].of(scopes[0]), this.#hostClasses[1].of(scopes[1])];
    const ofEarlier = this.#open.get(earlier) ?? new WeakMap<HostClass, readonly string[]>();
    const known = ofEarlier.get(later);
    const lineages = [new Lineages(this.comparison.fingerprints), new Lineages(this.comparison.fingerprints)] as const;
    const open = (known ?? [...new Set([...later.names, ...earlier.names])]).filter((name) => {
      const sides = [earlier.outcome(scopes[0], name), later.outcome(scopes[1], name)] as const;
      if (this.#report(host, name, sides, scopes, lineages) || known) return true;
      return earlier.common(name) === undefined || later.common(name) === undefined;
    });
    if (!known) this.#open.set(earlier, ofEarlier.set(later, open));
  }

  /** @returns Whether there is a change. */
  #report(
    host: string,
    name: string,
    sides: Sides<Side>,
    [base, head]: Sides<Scope>,
    lineages: Sides<Lineages>,
  ): boolean {
    const { changes, causes, fingerprints } = this.comparison;
    const isAlike = fingerprints.areAlike(...sides);
    const isUncertain =
      isAlike && isSetback(sides[1]) && fingerprints.ofPreview(base, name) !== fingerprints.ofPreview(head, name);
    if (isAlike && !isUncertain) return false;
    const source = (head.definition(name) ?? base.definition(name))?.source;
    const change = changes.add(host, { kind: 'var', name, source, sides, isUncertain });
    if (!change) return true;
    change.causes = causes.ofVariable([
      lineages[0].of({ scope: base, name, key: undefined }),
      lineages[1].of({ scope: head, name, key: undefined }),
    ]);
    return true;
  }
}
