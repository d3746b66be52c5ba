import type { AnsibleConfig } from '../../formats/ansible-config.js';

const READ_HERE = [
  'host_list',
  'advanced_host_list',
  'script',
  'auto',
  'yaml',
  'ini',
  'toml',
  'constructed',
  'aws_ec2',
];

/** The one name of a plugin that has several. */
export function pluginName(written: string): string {
  return written.replace(/^ansible\.(?:builtin|legacy)\.|^amazon\.aws\.(?=aws_ec2$)/, '');
}

/** The `enable_plugins` setting. */
export class EnabledPlugins {
  readonly #names: readonly string[];

  constructor(config: AnsibleConfig) {
    this.#names = config.get('INVENTORY_ENABLED').map(pluginName);
  }

  has(name: string): boolean {
    return this.#names.includes(name);
  }

  comesFirst(name: string, other: string): boolean {
    return this.#names.find((each) => each === name || each === other) === name;
  }

  /** Whether a plugin that only Ansible can run is enabled. It may accept any file. */
  get hasForeign(): boolean {
    return this.#names.some((name) => !READ_HERE.includes(name));
  }

  /** Whether a plugin of the repo's own gets its turn before this one. */
  hasOwnBefore(name: string): boolean {
    const earlier = this.#names.slice(0, this.#names.indexOf(name));
    return earlier.some((other) => !READ_HERE.includes(other) && !other.includes('.'));
  }

  toString(): string {
    return this.#names.join(', ');
  }
}
