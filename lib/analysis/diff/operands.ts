import { attempt, isSetback, presumed } from '../../eval/attempt.js';
import { asSecret, finalize, holdsSecret } from '../../eval/finalize.js';
import type { Session } from '../../eval/session.js';
import { previewOf } from '../../eval/unknown/previews.js';
import type { Gaps } from '../../jinja/preview/preview.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Fingerprints } from './fingerprint.js';
import { onBoth, type Sides } from './sides.js';

/** The known values that went into the holes of one preview. They may change although the preview does not. */
export class Operands {
  static readonly NONE = new Operands('', new Map());

  /** @param byName Empty where any of them is secret, since the others may come from the same secret text. */
  private constructor(
    readonly fingerprint: string,
    private readonly byName: ReadonlyMap<string, ReadonlyMap<string, Value>>,
    readonly ofSecrets = '',
  ) {}

  static of({ operands }: Gaps, session: Session, fingerprints: Fingerprints): Operands {
    if (operands.size === 0) return Operands.NONE;
    const byName = new Map<string, Map<string, Value>>();
    const [all, secrets] = [new Set<string>(), new Set<string>()];
    for (const { name, value: lazy, isSecret } of operands) {
      const value = isSecret ? asSecret(settled(lazy, session)) : settled(lazy, session);
      const fingerprint = fingerprints.of(value);
      all.add(fingerprint);
      if (holdsSecret(value)) secrets.add(fingerprint);
      else if (name !== undefined) byName.set(name, (byName.get(name) ?? new Map()).set(fingerprint, value));
    }
    const joined = (texts: Set<string>): string => [...texts].join('\n');
    return new Operands(joined(all), secrets.size > 0 ? new Map() : byName, joined(secrets));
  }

  /** Those that both sides read, and that differ. */
  static differing(sides: Sides<Operands>): Sides<Dict> | undefined {
    const [before, after] = onBoth(sides, (side) => side.byName);
    const textOf = (values: ReadonlyMap<string, Value> | undefined): string => [...(values?.keys() ?? [])].join();
    const names = [...after.keys()].filter(
      (name) => before.has(name) && textOf(before.get(name)) !== textOf(after.get(name)),
    );
    const shown = (values: ReadonlyMap<string, Value> | undefined): Value => {
      const all = [...(values?.values() ?? [])];
      return all.length === 1 ? (all[0] as Value) : all;
    };
    if (names.length === 0) return undefined;
    return onBoth([before, after], (side) => new Dict(names.map((name) => [name, shown(side.get(name))])));
  }
}

function settled(value: Value, session: Session): Value {
  if (typeof value !== 'object' || value === null) return value;
  const outcome = presumed(attempt(session, () => finalize(value)));
  return isSetback(outcome) ? (previewOf(value, session).value ?? null) : outcome;
}
