import { VarforgeError } from '../../diagnostics/errors.js';
import { type Need, UnknownValue } from '../../diagnostics/unknown.js';
import { isSetback, Provisional, type Setback } from '../../eval/attempt.js';
import { Encoder } from '../../eval/encode.js';
import { holdsSecret } from '../../eval/finalize.js';
import { marked } from '../../eval/marks.js';
import type { Scope } from '../../eval/scope.js';
import { variableDeferral } from '../../eval/unknown/deferral.js';
import { previewOf } from '../../eval/unknown/previews.js';
import { type HostClass, HostClasses } from '../../hosts/host-class.js';
import type { Value } from '../../python/values.js';
import type { Described } from './changes.js';
import type { Comparison } from './comparison.js';
import { digest } from './fingerprint.js';
import { Lineages } from './lineage.js';
import { Operands } from './operands.js';
import { onBoth, type Sides } from './sides.js';

type Outcome = Value | Setback | undefined;

/** One side of a variable. */
interface Reading {
  readonly value?: Value | undefined;
  readonly preview?: Value | undefined;
  readonly error?: VarforgeError | undefined;
  readonly needs?: readonly Need[] | undefined;
  readonly operands: Operands;
}

/** Compares the variables that `vars` would list, host by host. */
export class VariableComparison {
  /** What any variable waits for. */
  readonly pluginNames = new Set<string>();
  readonly #hostClasses: Sides<HostClasses>;
  readonly #encoder: Encoder;
  /** For two host classes, the names that are not known to be alike for all their hosts. */
  readonly #open = new WeakMap<HostClass, WeakMap<HostClass, readonly string[]>>();
  readonly #shown = new WeakMap<object, string>();

  constructor(private readonly comparison: Comparison) {
    this.#hostClasses = onBoth(comparison.fleets, (fleet) => new HostClasses(fleet));
    this.#encoder = new Encoder(comparison.fleets[1].session.reveal);
  }

  compare(host: string, scopes: Sides<Scope>): void {
    const [earlier, later] = [this.#hostClasses[0].of(scopes[0]), this.#hostClasses[1].of(scopes[1])];
    const ofEarlier = this.#open.get(earlier) ?? new WeakMap<HostClass, readonly string[]>();
    const known = ofEarlier.get(later);
    const lineages = onBoth(scopes, () => new Lineages(this.comparison.fingerprints));
    const open = (known ?? [...new Set([...later.names, ...earlier.names])]).filter((name) => {
      const outcomes = [earlier.outcome(scopes[0], name), later.outcome(scopes[1], name)] as const;
      if (this.#report(host, name, outcomes, scopes, lineages) || known) return true;
      return earlier.common(name) === undefined || later.common(name) === undefined;
    });
    if (!known) this.#open.set(earlier, ofEarlier.set(later, open));
  }

  /** @returns Whether there is a change. */
  #report(
    host: string,
    name: string,
    outcomes: Sides<Outcome>,
    scopes: Sides<Scope>,
    traced: Sides<Lineages>,
  ): boolean {
    const { changes, causes, fingerprints } = this.comparison;
    if (!isSetback(outcomes[0]) && !isSetback(outcomes[1]) && fingerprints.areAlike(...outcomes)) return false;
    const sides = onBoth(outcomes, (outcome, side) => this.#read(outcome, scopes[side], name));
    const [before, after] = sides;
    const looksAlike =
      fingerprints.areAlike(knownOf(before), knownOf(after)) && fingerprints.areAlike(before.error, after.error);
    // What an unopened source sets may take a provisional value down another branch of its template.
    const isRewritten = (): boolean =>
      outcomes.every((outcome) => outcome instanceof Provisional) &&
      fingerprints.ofDefinition(scopes[0], name) !== fingerprints.ofDefinition(scopes[1], name);
    if (looksAlike && before.operands.fingerprint === after.operands.fingerprint && !isRewritten()) return false;
    const source = (scopes[1].definition(name) ?? scopes[0].definition(name))?.source;
    const operands = Operands.differing([before.operands, after.operands]);
    const identity = ['var', name, source, ...sides.map((side) => this.#shownText(side)), looksAlike];
    if (operands) identity.push(this.#encoder.encode([...operands]));
    const change = changes.add([host], identity.join('\0'), () => ({
      ...describe(name, sides),
      ...{ source, uncertain: looksAlike || undefined },
      operands: operands && { before: operands[0], after: operands[1] },
    }));
    if (change)
      change.causes = causes.ofVariable(
        onBoth(scopes, (scope, side) => traced[side].of({ scope, name, key: undefined })),
      );
    return true;
  }

  #read(outcome: Outcome, scope: Scope, name: string): Reading {
    if (!isSetback(outcome)) return { value: outcome, operands: Operands.NONE };
    const { session } = scope.place;
    const { fingerprints } = this.comparison;
    if (outcome instanceof UnknownValue) {
      const { needs, preview, gaps } = variableDeferral(outcome, scope, name);
      for (const need of needs) if ('name' in need) this.pluginNames.add(need.name);
      const error = outcome instanceof Provisional ? outcome.fault : undefined;
      return { preview, needs, error, operands: Operands.of(gaps, session, fingerprints) };
    }
    // Where only a play defines what it reads, it fails here and has a value in the run.
    const slot = marked(() => scope.slot(name)).value;
    const preview = slot === undefined ? undefined : previewOf(slot, session);
    const operands = preview ? Operands.of(preview.gaps, session, fingerprints) : Operands.NONE;
    return { preview: preview?.value, error: outcome, operands };
  }

  #shownText(side: Reading): string {
    const value = knownOf(side);
    const isContainer = typeof value === 'object' && value !== null;
    const text =
      (isContainer && this.#shown.get(value)) || (value === undefined ? '' : digest(this.#encoder.encode(value)));
    if (isContainer) this.#shown.set(value, text);
    return side.error || side.needs ? JSON.stringify([text, side.error?.toDiagnostic(), kindsOf(side)]) : text;
  }
}

function knownOf({ value, preview }: Reading): Value | undefined {
  return value === undefined ? preview : value;
}

function kindsOf({ needs }: Reading): Need['kind'][] | undefined {
  return needs && [...new Set(needs.map(({ kind }) => kind))];
}

function describe(name: string, sides: Sides<Reading>): Described {
  const [before, after] = sides;
  const errorOf = ({ error }: Reading): Described['afterError'] =>
    error instanceof VarforgeError ? error.toDiagnostic() : undefined;
  const isSecret =
    before.operands.ofSecrets !== after.operands.ofSecrets || sides.some((side) => holdsSecret(knownOf(side) ?? null));
  return {
    ...{ kind: 'var', name, before: before.value, after: after.value },
    ...{ beforePreview: before.preview, afterPreview: after.preview },
    ...{ beforeError: errorOf(before), afterError: errorOf(after) },
    ...{ beforeDeferred: kindsOf(before), afterDeferred: kindsOf(after) },
    secret: isSecret || undefined,
  };
}
