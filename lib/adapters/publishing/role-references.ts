import { parseKeyValues } from '../../formats/key-value.js';
import { lastPart } from '../../formats/plugin-names.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';

/** What the YAML files of a repo say about the roles and collections that it uses. */
export class References {
  readonly roles = new Set<string>();
  readonly collections = new Set<string>();
  /** Every text that could be a role's name. Any of them may be one, where a name is a template. */
  readonly words = new Set<string>();
  hasTemplatedRole = false;

  constructor(data: Value) {
    this.#visit(data, '');
  }

  #visit(value: Value, key: string): void {
    const members = Array.isArray(value) ? value : [value];
    if (key === 'roles' || key === 'dependencies') for (const member of members) this.#addRole(member);
    if (/^(?:include|import)_role$/.test(lastPart(key))) {
      this.#addRole(
        typeof value === 'string' ? (parseKeyValues(value, { freeForm: false }).get('name') ?? null) : value,
      );
    }
    if (key === 'collections' || lastPart(key) === 'import_playbook')
      for (const member of members) this.#addCollectionOf(member);
    if (key.startsWith('group/')) this.#addCollectionOf(key.slice('group/'.length));
    for (const member of members) {
      if (typeof member === 'string' && /^[\w.-]+$/.test(member)) this.words.add(member);
      else if (Array.isArray(member)) this.#visit(member, '');
      else if (member instanceof Dict) for (const [name, inner] of member.entries()) this.#visit(inner, String(name));
    }
  }

  #addRole(entry: Value): void {
    const name = entry instanceof Dict ? (entry.get('role') ?? entry.get('name') ?? entry.get('src')) : entry;
    if (typeof name !== 'string') return;
    if (name.includes('{{')) this.hasTemplatedRole = true;
    else this.roles.add(name);
    if (/^\w+\.\w+\./.test(name)) this.#addCollectionOf(name);
  }

  #addCollectionOf(name: Value): void {
    const collection = typeof name === 'string' && /^\w+\.\w+(?=\.|$)/.exec(name)?.[0];
    if (collection) this.collections.add(collection);
  }
}
