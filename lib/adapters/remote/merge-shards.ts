import { ResponseBody } from '../../service/protocol/response-body.js';
import { fieldsOf, inside, joined, objectOf, slicesOf } from './json-slices.js';

/** Takes one field's value from each shard that has it. */
type Merge = (values: readonly Buffer[]) => Buffer[];

/** A field that is not named here, such as `now`, is the same in every shard. */
const MERGES = new Map<string, Merge>([
  [
    'hosts',
    (values) =>
      joined(
        '{}',
        values.map((value) => [inside(value)]),
      ),
  ],
  ['changes', mergeGroups],
  ['uncompared', mergeGroups],
  ['warnings', mergeGroups],
  // It starts with a time in ISO 8601, so the oldest sorts first.
  ['oldestFact', (values) => values.toSorted(Buffer.compare).slice(0, 1)],
]);

/** @param shards In the order of their indexes, which is the order of their hosts. */
export function mergeShards(shards: readonly ResponseBody[]): ResponseBody {
  const failure = shards.find(({ errorCode }) => errorCode);
  if (failure) return failure;
  const valuesByField = new Map<string, Buffer[]>();
  for (const { chunks } of shards) {
    for (const [name, value] of fieldsOf(Buffer.concat(chunks))) {
      valuesByField.set(name, [...(valuesByField.get(name) ?? []), value]);
    }
  }
  return new ResponseBody(
    objectOf(Array.from(valuesByField, ([name, values]) => [name, MERGES.get(name)?.(values) ?? values.slice(0, 1)])),
  );
}

interface Group {
  readonly fields: ReadonlyMap<string, Buffer>;
  readonly hostLists: Buffer[][];
}

/** Entries that differ only in their `hosts` become one. A change's `causes` are those of its first host. */
function mergeGroups(lists: readonly Buffer[]): Buffer[] {
  const groups = new Map<string, Group>();
  for (const entry of lists.flatMap(slicesOf)) {
    const fields = fieldsOf(entry);
    const identity = [...fields].filter(([name]) => name !== 'hosts' && name !== 'causes').join('\n');
    const group = groups.get(identity) ?? { fields, hostLists: [] };
    const hosts = fields.get('hosts');
    if (hosts) group.hostLists.push([inside(hosts)]);
    groups.set(identity, group);
  }
  return joined('[]', Array.from(groups.values(), writeGroup));
}

function writeGroup({ fields, hostLists }: Group): Buffer[] {
  return objectOf(Array.from(fields, ([name, value]) => [name, name === 'hosts' ? joined('[]', hostLists) : [value]]));
}
