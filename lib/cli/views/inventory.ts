import type { Responses } from '../../service/protocol/responses.js';
import { styled } from '../terminal.js';
import { safe, tree } from './text.js';

export type Inventory = Responses['inventory'];

export interface GroupContent {
  readonly children: readonly string[];
  /** Those that no child holds. */
  readonly hosts: readonly string[];
}

/** Every group, with only the hosts that matched. */
export function groupContents({ hosts, groups, children }: Inventory): Map<string, GroupContent> {
  const matched = new Set(hosts);
  return new Map(
    Object.entries(children).map(([name, children]) => {
      const below = new Set(children.flatMap((child) => groups[child] ?? []));
      return [name, { children, hosts: (groups[name] ?? []).filter((host) => matched.has(host) && !below.has(host)) }];
    }),
  );
}

export function inventoryView(inventory: Inventory): string[] {
  const contents = groupContents(inventory);
  const drawn = new Map<string, boolean>();
  function branch(name: string): string[] {
    const label = styled('bold', `@${safe(name)}`);
    if (drawn.has(name)) return drawn.get(name) ? [`${label} ${styled('dim', '(as above)')}`] : [];
    const { children, hosts } = contents.get(name) as GroupContent;
    const branches = [...children.map(branch).filter(({ length }) => length > 0), ...hosts.map((host) => [safe(host)])];
    drawn.set(name, branches.length > 0);
    return branches.length > 0 ? [label, ...tree(branches)] : [];
  }
  return branch('all');
}
