import {
  DescribeInstancesCommand,
  DescribeRegionsCommand,
  EC2Client,
  type Instance,
  type Reservation,
} from '@aws-sdk/client-ec2';
import pLimit from 'p-limit';
import type { Ec2Filters, Ec2Listing, Ec2Query } from '../../project/inventory/listing.js';
import { callAws, clientConfig, httpStatusOf } from '../aws/clients.js';
import type { Environment } from '../environment.js';

const PAGE_SIZE = 1000;
const CONCURRENT_REGIONS = 8;
/** EC2 sends nothing until it has put a whole page together. */
const SILENCE_MILLISECONDS = '20000';
/** Where the list of regions is asked for, if the environment names none. */
const FALLBACK_REGION = 'us-east-1';

type Described = Instance & Pick<Reservation, 'OwnerId' | 'RequesterId' | 'ReservationId'>;

async function withClient<T>(
  region: string,
  environment: Environment,
  work: (client: EC2Client) => Promise<T>,
): Promise<T> {
  const config = clientConfig('EC2', { VARFORGE_AWS_TIMEOUT_MS: SILENCE_MILLISECONDS, ...environment });
  const client = new EC2Client({ ...config, region });
  try {
    return await work(client);
  } finally {
    client.destroy();
  }
}

function enabledRegions(environment: Environment): Promise<string[]> {
  return withClient(clientConfig('EC2', environment).region ?? FALLBACK_REGION, environment, async (client) => {
    const { Regions = [] } = await callAws('list the EC2 regions', () => client.send(new DescribeRegionsCommand({})));
    return Regions.flatMap(({ RegionName }) => RegionName ?? []);
  });
}

/** With filters a page may be empty, and still have a successor. */
async function* instancesPassing(filters: Ec2Filters, client: EC2Client): AsyncGenerator<Described> {
  const Filters = Object.entries(filters).map(([Name, values]) => ({ Name, Values: [...values] }));
  let NextToken: string | undefined;
  do {
    const page = await client.send(new DescribeInstancesCommand({ Filters, MaxResults: PAGE_SIZE, NextToken }));
    for (const { Instances = [], OwnerId, RequesterId = '', ReservationId } of page.Reservations ?? []) {
      for (const instance of Instances) yield { ...instance, OwnerId, RequesterId, ReservationId };
    }
    NextToken = page.NextToken;
  } while (NextToken);
}

async function instancesIn(region: string, query: Ec2Query, client: EC2Client): Promise<Described[]> {
  const found = new Map<string | undefined, Described>();
  for (const filters of query.include) {
    for await (const instance of instancesPassing(filters, client)) {
      found.set(instance.InstanceId, { ...instance, Placement: Object.assign({}, instance.Placement, { region }) });
    }
  }
  // Asked last, so that an instance which starts in between is in both lists or in neither.
  for (const filters of query.exclude) {
    for await (const { InstanceId } of instancesPassing(filters, client)) found.delete(InstanceId);
  }
  return [...found.values()];
}

/** The JSON text of an `Ec2Listing`. */
export async function describeInstances(query: Ec2Query, environment: Environment): Promise<string> {
  const regions = query.regions.length > 0 ? query.regions : await enabledRegions(environment);
  const found = await pLimit(CONCURRENT_REGIONS).map(regions, (region) =>
    callAws(`list the EC2 instances in ${region}`, () =>
      withClient(region, environment, (client) => instancesIn(region, query, client)).catch((error: unknown) => {
        if (query.skipsForbiddenRegions && httpStatusOf(error) === 403) return undefined;
        throw error;
      }),
    ),
  );
  const idOf = ({ InstanceId = '' }: Described): string => InstanceId;
  const listing: Ec2Listing = {
    // EC2 promises no order.
    instances: found
      .flatMap((instances) => instances ?? [])
      .sort((left, right) => (idOf(left) < idOf(right) ? -1 : 1))
      .map((instance) => ({ ...instance })),
    forbiddenRegions: regions.filter((_, index) => found[index] === undefined),
  };
  return JSON.stringify(listing, function withTimes(this: Record<string, unknown>, key, value: unknown) {
    const original = this[key];
    return original instanceof Date ? { $time: original.getTime() } : value;
  });
}
