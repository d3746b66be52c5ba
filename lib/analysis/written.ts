import { Incomplete, View } from '../eval/unknown/doubts.js';
import { Placeholder, Secret, TemplateText, VaultText } from '../formats/source-values.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';

/** A raw value as its file spells it, with its templates as text. `undefined` for what no file spells. */
export function asWritten(raw: Value): Value | undefined {
  if (raw instanceof TemplateText) return raw.text;
  if (raw instanceof VaultText) return new Secret(raw.envelope);
  if (raw instanceof Secret) return new Secret(asWritten(raw.value) ?? null);
  if (raw instanceof Incomplete) return asWritten(raw.known);
  if (raw instanceof Placeholder || raw instanceof View) return undefined;
  if (Array.isArray(raw)) return raw.map((member) => asWritten(member) ?? null);
  return raw instanceof Dict ? new Dict(raw.entries().map(([key, member]) => [key, asWritten(member) ?? null])) : raw;
}

/** The templates in a raw value, less those of a vault file unless `withSecrets` is set. */
export function templatesIn(raw: Value, withSecrets = false): TemplateText[] {
  if (raw instanceof TemplateText) return [raw];
  if (raw instanceof Secret) return withSecrets ? templatesIn(raw.value, true) : [];
  const members = raw instanceof Dict && !(raw instanceof View) ? raw.values() : raw;
  return Array.isArray(members) ? members.flatMap((member) => templatesIn(member, withSecrets)) : [];
}
