/** The same thing in the base and after the change. */
export type Sides<T> = readonly [before: T, after: T];

export function onBoth<T, R>([before, after]: Sides<T>, map: (each: T, side: 0 | 1) => R): Sides<R> {
  return [map(before, 0), map(after, 1)];
}
