import { PyDateTime } from '../../../python/datetime/index.js';
import { Dict } from '../../../python/dict.js';
import type { Value } from '../../../python/values.js';

const snakeCases = new Map<string, string>();

/** `EnableResourceNameDnsAAAARecord` is `enable_resource_name_dns_aaaa_record`. */
function snakeCase(name: string): string {
  const known = snakeCases.get(name) ?? name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])/g, '_').toLowerCase();
  snakeCases.set(name, known);
  return known;
}

function converted(described: unknown): Value {
  if (typeof described === 'number') return BigInt(described);
  if (typeof described !== 'object' || described === null) return described as Value;
  if (Array.isArray(described)) return described.map(converted);
  if ('$time' in described) return PyDateTime.fromEpochMicroseconds(BigInt(described.$time as number) * 1000n, 0);
  return new Dict(Object.entries(described).map(([name, member]) => [snakeCase(name), converted(member)]));
}

/** The host variables that the `aws_ec2` plugin makes of an instance, before any prefix. */
export function instanceVariables(described: Readonly<Record<string, unknown>>): Dict {
  const tags = (described.Tags ?? []) as { Key: string; Value?: string }[];
  return (converted(described) as Dict).set('tags', new Dict(tags.map(({ Key, Value = '' }) => [Key, Value])));
}

export function tagsOf(instance: Dict): Dict {
  return instance.get('tags') as Dict;
}
