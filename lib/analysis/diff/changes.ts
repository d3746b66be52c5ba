import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Need, UnknownValue } from '../../diagnostics/unknown.js';
import { isSetback, type Setback } from '../../eval/attempt.js';
import { Encoder } from '../../eval/encode.js';
import { holdsSecret } from '../../eval/finalize.js';
import type { Value } from '../../python/values.js';
import type { Change } from '../responses.js';
import type { Sides } from './causes.js';
import { digest } from './fingerprint.js';

export type Side = Value | Setback | undefined;

export interface Difference extends Pick<Change<Value>, 'kind' | 'name' | 'source'> {
  readonly sides: Sides<Side>;
  readonly isUncertain?: boolean | undefined;
}

function errorOf(side: Side): Diagnostic | undefined {
  return side instanceof VarforgeError ? side.toDiagnostic() : undefined;
}

function kindsOf(side: Side): Need['kind'][] | undefined {
  return side instanceof UnknownValue ? [...new Set(side.needs.map(({ kind }) => kind))] : undefined;
}

function knownValue(side: Side): Value | undefined {
  return isSetback(side) ? undefined : side;
}

/** Groups equal changes over hosts. They are equal as shown, so that a group does not tell which secrets are. */
export class Changes {
  readonly #groups = new Map<string, Change<Value>>();
  readonly #encoder: Encoder;

  constructor(reveal: boolean) {
    this.#encoder = new Encoder(reveal);
  }

  /** @returns The change, if it is the first of its group and so still lacks its causes. */
  add(host: string, { kind, name, source, sides, isUncertain }: Difference): Change<Value> | undefined {
    const [before, after] = sides;
    const key = [kind, name, source, isUncertain, this.#shown(before), this.#shown(after)].join('\0');
    const group = this.#groups.get(key);
    if (group) {
      if (group.hosts.at(-1) !== host) group.hosts.push(host);
      return undefined;
    }
    const change: Change<Value> = {
      ...{ kind, name, hosts: [host], source, before: knownValue(before), after: knownValue(after) },
      ...{ beforeError: errorOf(before), afterError: errorOf(after) },
      ...{ beforeDeferred: kindsOf(before), afterDeferred: kindsOf(after) },
      uncertain: isUncertain || undefined,
      secret: sides.some((side) => holdsSecret(knownValue(side) ?? null)) || undefined,
      causes: [],
    };
    this.#groups.set(key, change);
    return change;
  }

  /** In the order in which they were first met. */
  list(): Change<Value>[] {
    return [...this.#groups.values()];
  }

  #shown(side: Side): string {
    if (side === undefined) return '';
    return digest(isSetback(side) ? JSON.stringify([errorOf(side), kindsOf(side)]) : this.#encoder.encode(side));
  }
}
