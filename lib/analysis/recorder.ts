import { hasRead, SECRET } from '../eval/marks.js';
import type { Scope } from '../eval/scope.js';
import type { Observer } from '../eval/session.js';
import { View } from '../eval/unknown/doubts.js';
import { Dict } from '../python/dict.js';
import { Lazy, OnDemand, type Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';

/** These lead to other variables, which are heard of in their turn. */
export const VIEW_NAMES: ReadonlySet<string> = new Set(['hostvars', 'vars']);

/** These are large, and a template usually reads one member. */
const NARROWED_NAMES: ReadonlySet<string> = new Set(['ansible_facts', 'groups']);

export interface Read {
  readonly scope: Scope;
  readonly name: string;
  /** Set where only this member was read. */
  readonly key: string | undefined;
  /** A secret had been read before, and may have chosen the host, the name or the key. */
  readonly followsSecret: boolean;
}

class WatchedDict extends View {
  /** @param onRead Hears of a key, or of none when the whole is listed. */
  constructor(
    private readonly dict: Dict,
    private readonly onRead: (key?: string) => void,
  ) {
    super();
  }

  override get size(): number {
    return this.keys().length;
  }

  override keys(): Value[] {
    this.onRead();
    return this.dict.keys();
  }

  override has(key: Value): boolean {
    this.onRead(String(key));
    return this.dict.has(key);
  }

  override slot(key: Value): Slot | undefined {
    this.onRead(String(key));
    return this.dict.slot(key);
  }
}

/** Notes the variables and files that the real resolver reads. */
export class Recorder implements Observer {
  readonly files = new Set<string>();
  readonly #reads = new Map<string, Read>();
  #isListening = true;

  /** @param subject The variable whose own templates count. Without one, every template does. */
  constructor(private readonly subject?: { readonly scope: Scope; readonly name: string }) {}

  /** In the order of their first reading. A dictionary that was read whole is not listed by its members too. */
  get reads(): Read[] {
    const isCovered = (read: Read): boolean => read.key !== undefined && this.#reads.has(identityOf(read, undefined));
    return [...this.#reads.values()].filter((read) => !isCovered(read));
  }

  evaluating<T>(scope: Scope, name: string, work: () => T): T {
    const outer = this.#isListening;
    this.#isListening = !this.subject || (this.subject.scope === scope && this.subject.name === name);
    try {
      return work();
    } finally {
      this.#isListening = outer;
    }
  }

  read(scope: Scope, name: string, slot: Slot | undefined): Slot | undefined {
    if (!this.#isListening || VIEW_NAMES.has(name)) return slot;
    const note = (key?: string): void => {
      const read = { scope, name, key, followsSecret: hasRead(SECRET) };
      if (!this.#reads.has(identityOf(read, key))) this.#reads.set(identityOf(read, key), read);
    };
    if (slot === undefined || !NARROWED_NAMES.has(name)) {
      note();
      return slot;
    }
    return new OnDemand(() => {
      const value = slot instanceof Lazy ? slot.resolve() : slot;
      if (value instanceof Dict) return new WatchedDict(value, note);
      note();
      return value;
    });
  }

  readFile(path: string): void {
    if (this.#isListening) this.files.add(path);
  }
}

function identityOf({ scope, name }: Read, key: string | undefined): string {
  return JSON.stringify([scope.place.host, name, key]);
}
