import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { encodeValue, MASK } from '../eval/encode.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import type { HostVariables } from '../service/protocol/responses.js';
import { groupContents, type Inventory } from './views/inventory.js';
import { someOf } from './views/text.js';

/** Ansible would send the bare mask to a host as if it were the value. */
const FAILS_WHEN_USED = `{{ undef() | mandatory('${MASK}: the inventory script needs --reveal') }}`;

/** Ansible templates what a script prints. These values have been templated, and may hold a host's facts. */
function inert(value: Value, isMasked: boolean): Value {
  if (isMasked && value === MASK) return FAILS_WHEN_USED;
  if (typeof value === 'string') return /\{[{%#]|^#jinja2:/.test(value) ? Dict.of({ __ansible_unsafe: value }) : value;
  if (Array.isArray(value)) return value.map((member) => inert(member, isMasked));
  return value instanceof Dict
    ? new Dict(value.entries().map(([key, member]) => [key, inert(member, isMasked)]))
    : value;
}

/** Writes hosts' variables in the protocol of Ansible's inventory scripts, which has no place for a failure. */
export class ScriptInventory {
  readonly #leftOut = new Set<string>();
  readonly #masked = new Set<string>();

  constructor(
    private readonly hosts: Iterable<[string, HostVariables<Value>]>,
    private readonly reveal: boolean,
  ) {}

  *list(inventory: Inventory): Generator<string> {
    yield '{';
    for (const [name, content] of groupContents(inventory))
      yield `${JSON.stringify(name)}:${JSON.stringify(content)},\n`;
    yield '"_meta":{"hostvars":{';
    let separator = '\n';
    for (const [host, variables] of this.hosts) {
      yield `${separator}${JSON.stringify(host)}:${this.#json(variables)}`;
      separator = ',\n';
    }
    yield '\n}}}\n';
  }

  *host(): Generator<string> {
    for (const [, variables] of this.hosts) yield `${this.#json(variables)}\n`;
  }

  /** Complete once the hosts are written. */
  warnings(): Diagnostic[] {
    const warning = (names: Set<string>, what: string, hint: string): Diagnostic[] =>
      names.size > 0 ? [{ code: 'unsupported', message: `${what}: ${someOf([...names], 10)}`, hint }] : [];
    return [
      ...warning(this.#leftOut, 'left out, since they fail or are deferred', '`varforge vars` says why.'),
      ...warning(
        this.#masked,
        'secret, so that Ansible fails where it uses them',
        'Add --reveal if Ansible is to use them.',
      ),
    ];
  }

  #json({ vars, errors, deferred }: HostVariables<Value>): string {
    for (const name of Object.keys({ ...errors, ...deferred })) this.#leftOut.add(name);
    const members = Object.entries(vars).map(([name, value]) => {
      const json = encodeValue(inert(value, !this.reveal), false);
      if (!this.reveal && json.includes(FAILS_WHEN_USED)) this.#masked.add(name);
      return `${JSON.stringify(name)}:${json}`;
    });
    return `{${members.join(',')}}`;
  }
}
