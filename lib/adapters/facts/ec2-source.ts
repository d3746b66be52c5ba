import { EC2Client, type Instance, paginateDescribeInstances } from '@aws-sdk/client-ec2';
import { type CloudInstance, matchInstances } from '../../facts/instances.js';
import type { Delivery, FactSource, HostAddresses } from '../../facts/source.js';
import { Dict } from '../../python/dict.js';
import { callAws, clientConfig } from '../aws/clients.js';
import type { Environment } from '../environment.js';

/** A terminated instance stays listed for a while, with the Name tag that its successor now has. */
const LIVING = { Name: 'instance-state-name', Values: ['pending', 'running', 'stopping', 'stopped'] };
const PAGE_SIZE = 1000;

export class Ec2Source implements FactSource {
  /** @param filters Those of `DescribeInstances`, such as `{'tag:env': ['prod']}`. */
  constructor(
    private readonly client: EC2Client,
    private readonly filters: Readonly<Record<string, string[]>> = {},
  ) {}

  async deliveries(hosts: HostAddresses): Promise<Delivery[]> {
    // Taken before asking, so that a slow run cannot outrank a later and quicker one.
    const observedAt = Date.now();
    const instances = await callAws('list EC2 instances', () => this.#instances());
    return matchInstances(
      instances.map((instance) => instanceOf(instance, observedAt)),
      hosts,
    );
  }

  async #instances(): Promise<Instance[]> {
    const own = Object.entries(this.filters).map(([Name, Values]) => ({ Name, Values }));
    const Filters = LIVING.Name in this.filters ? own : [LIVING, ...own];
    const instances: Instance[] = [];
    for await (const page of paginateDescribeInstances({ client: this.client, pageSize: PAGE_SIZE }, { Filters })) {
      for (const reservation of page.Reservations ?? []) instances.push(...(reservation.Instances ?? []));
    }
    return instances;
  }
}

export function ec2Client(environment: Environment): EC2Client {
  return new EC2Client(clientConfig('EC2', environment));
}

function instanceOf(instance: Instance, observedAt: number): CloudInstance {
  const { InstanceId = '', PrivateIpAddress, PrivateDnsName, PublicIpAddress, PublicDnsName } = instance;
  const tags = new Map(instance.Tags?.map(({ Key = '', Value = '' }) => [Key, Value]));
  // Merging never removes a key, so what the instance lacks is null: a released address must not linger.
  const facts = Dict.of({
    ansible_ec2_instance_id: InstanceId,
    ansible_ec2_instance_type: instance.InstanceType ?? null,
    ansible_ec2_ami_id: instance.ImageId ?? null,
    ansible_ec2_placement_availability_zone: instance.Placement?.AvailabilityZone ?? null,
    ansible_ec2_local_ipv4: PrivateIpAddress || null,
    ansible_ec2_local_hostname: PrivateDnsName || null,
    ansible_ec2_public_ipv4: PublicIpAddress || null,
    ansible_ec2_public_hostname: PublicDnsName || null,
    ansible_ec2_vpc_id: instance.VpcId ?? null,
    ansible_ec2_subnet_id: instance.SubnetId ?? null,
    ansible_ec2_state: instance.State?.Name ?? null,
    ansible_ec2_tags: new Dict([...tags].sort(([left], [right]) => (left < right ? -1 : 1))),
  });
  const aliases = [
    PrivateIpAddress,
    PrivateDnsName,
    PublicIpAddress,
    PublicDnsName,
    instance.Ipv6Address,
    tags.get('Name'),
  ];
  return { id: InstanceId, aliases, facts, observedAt };
}
