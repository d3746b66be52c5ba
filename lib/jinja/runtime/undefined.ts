import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { Dict } from '../../python/dict.js';
import { toRepr, typeName } from '../../python/text.js';
import { PyObject, Undefined, type Value } from '../../python/values.js';
import type { Context } from '../context.js';

export function undefinedName(name: string, context: Context, source: Source | undefined): Undefined {
  return new Undefined(() => {
    const hint = (): string | undefined => didYouMean(name, context.variableNames());
    return new VarforgeError('undefined', `'${name}' is undefined`, {
      reason: 'undefined-name',
      subject: name,
      source,
      hint,
    });
  });
}

/** @param owner How the template spells `container`, if it is a plain path. */
export function undefinedMember(
  container: Value,
  key: Value,
  owner: string | undefined,
  source: Source | undefined,
): Undefined {
  return new Undefined(() => {
    const isDict = container instanceof Dict;
    const whose = owner === undefined ? `the ${typeName(container)}` : `the ${typeName(container)} '${owner}'`;
    const message = `${whose} has no ${isDict ? 'key' : typeof key === 'string' ? 'attribute' : 'item'} ${toRepr(key)}`;
    if (typeof key !== 'string') return new VarforgeError('undefined', message, { source });
    const hint = (): string | undefined =>
      didYouMean(key, isDict ? container.keys().filter((other) => typeof other === 'string') : []);
    return new VarforgeError('undefined', message, { subject: key, source, hint });
  });
}

/** What `a if b` gives when `b` is false. Unlike a missing variable it reads as empty, and `default` keeps it. */
class NoElse extends PyObject {
  readonly typeName = 'Undefined';

  override repr(): string {
    return 'Undefined';
  }

  override str(): string {
    return '';
  }

  override members(): readonly Value[] {
    return [];
  }

  override hashText(): string {
    return '';
  }
}

export const NO_ELSE: PyObject = new NoElse();
