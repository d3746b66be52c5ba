import { type InventoryResultEntity, paginateGetInventory, SSMClient } from '@aws-sdk/client-ssm';
import { type CloudInstance, matchInstances } from '../../facts/instances.js';
import type { Delivery, FactSource, HostAddresses } from '../../facts/source.js';
import { Dict } from '../../python/dict.js';
import { callAws, clientConfig } from '../aws/clients.js';
import type { Environment } from '../environment.js';

const INVENTORY_TYPE = 'AWS:InstanceInformation';
const PAGE_SIZE = 50;

/** They keep names of their own, because SSM spells values unlike `setup` ("Amazon Linux", not "Amazon"). */
const FACT_ATTRIBUTES = {
  ansible_ssm_computer_name: 'ComputerName',
  ansible_ssm_ip_address: 'IpAddress',
  ansible_ssm_platform_type: 'PlatformType',
  ansible_ssm_platform_name: 'PlatformName',
  ansible_ssm_platform_version: 'PlatformVersion',
  ansible_ssm_agent_version: 'AgentVersion',
};

/** The managed nodes of Systems Manager Inventory. */
export class SsmSource implements FactSource {
  /** @param filters Those of `GetInventory`, such as `{'AWS:InstanceInformation.PlatformType': ['Linux']}`. */
  constructor(
    private readonly client: SSMClient,
    private readonly filters: Readonly<Record<string, string[]>> = {},
  ) {}

  async deliveries(hosts: HostAddresses): Promise<Delivery[]> {
    const askedAt = Date.now();
    const nodes = await callAws('read SSM inventory', () => this.#nodes());
    return matchInstances(
      nodes.flatMap((node) => instanceOf(node, askedAt) ?? []),
      hosts,
    );
  }

  async #nodes(): Promise<InventoryResultEntity[]> {
    const filters = Object.entries(this.filters).map(([Key, Values]) => ({ Key, Values, Type: 'Equal' as const }));
    // SSM refuses an empty list of filters.
    const query = filters.length > 0 ? { Filters: filters } : {};
    const nodes: InventoryResultEntity[] = [];
    for await (const page of paginateGetInventory({ client: this.client, pageSize: PAGE_SIZE }, query)) {
      nodes.push(...(page.Entities ?? []));
    }
    return nodes;
  }
}

export function ssmClient(environment: Environment): SSMClient {
  return new SSMClient(clientConfig('SSM', environment));
}

function instanceOf({ Id = '', Data }: InventoryResultEntity, askedAt: number): CloudInstance | undefined {
  const item = Data?.[INVENTORY_TYPE];
  const node = item?.Content?.[0];
  if (!node || node.InstanceStatus === 'Terminated') return undefined;
  const facts = Dict.of({ ansible_ssm_instance_id: Id });
  for (const [name, attribute] of Object.entries(FACT_ATTRIBUTES)) facts.set(name, node[attribute] ?? null);
  const observedAt = Math.min(askedAt, Date.parse(item.CaptureTime ?? '') || askedAt);
  const aliases = [node.IpAddress, node.ComputerName, node.ComputerName?.split('.')[0]];
  return { id: Id, aliases, facts, observedAt };
}
