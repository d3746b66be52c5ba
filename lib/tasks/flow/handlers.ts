import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { mergeNeeds, type Need, NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback, presumed } from '../../eval/attempt.js';
import { finalize, withoutSecrets } from '../../eval/finalize.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import type { Task } from '../../project/playbook/nodes.js';
import { allDependencies } from '../../project/playbook/role.js';
import { writtenList } from '../../project/playbook/shapes.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Runner } from './runner.js';

type Notifiers = Map<Runner, readonly Need[]>;

function note<Key>(byKey: Map<Key, Notifiers>, key: Key, runner: Runner, needs: readonly Need[]): void {
  const notifiers: Notifiers = byKey.get(key) ?? new Map();
  const earlier = notifiers.get(runner);
  const isCertain = needs.length === 0 || earlier?.length === 0;
  byKey.set(key, notifiers.set(runner, isCertain ? [] : mergeNeeds(earlier ?? [], needs)));
}

function taken(notifiers: Notifiers | undefined, runners: readonly Runner[]): Notifiers {
  const found: Notifiers = new Map();
  if (!notifiers?.size) return found;
  for (const runner of runners) {
    const needs = notifiers.get(runner);
    if (needs) found.set(runner, needs);
    notifiers.delete(runner);
  }
  return found;
}

/** A role's handler answers to its name or topic with the role's name in front too (listen-topic-with-role-prefix). */
function spellingsOf(name: string, { inherited }: Task): string[] {
  const role = inherited.roleUse?.role;
  return role ? [name, `${role.name} : ${name}`, `${role.fullName} : ${name}`] : [name];
}

/** Which handlers each host has notified. A notification with needs may not have been made. */
export class Notifications {
  readonly #pending = new Map<Task, Notifiers>();
  readonly #asked = new Map<string, Notifiers>();
  readonly #names = new Map<Task, readonly string[]>();
  readonly #found = new Map<string, readonly Task[]>();
  readonly #doubts = new Map<Task, readonly Need[]>();
  #hasUnknownName = false;
  #lastGroup: readonly Task[] | undefined;

  constructor(private readonly scopes: PlayScopes) {}

  get all(): Task[] {
    return this.scopes.play.handlers.flat();
  }

  /** The first handler of that name in the last group that has one, and all that listen for it. */
  find(name: string): readonly Task[] {
    const groups = this.scopes.play.handlers;
    if (groups.at(-1) !== this.#lastGroup) this.#found.clear();
    this.#lastGroup = groups.at(-1);
    const known = this.#found.get(name);
    if (known) return known;
    const latestFirst = groups.toReversed().flat();
    const namesakes = latestFirst.filter((handler) => this.#namesOf(handler).includes(name));
    // One that came with a role which may not be included leaves the name to the next.
    const sure = namesakes.findIndex((handler) => !this.#doubts.has(handler));
    const named = sure < 0 ? namesakes : namesakes.slice(0, sure + 1);
    const listening = latestFirst.filter((handler) =>
      writtenList(handler.mapping, 'listen').some(({ value }) => spellingsOf(toText(value), handler).includes(name)),
    );
    const listeners = new Map<string | Task, Task>();
    for (const handler of listening) {
      const key = this.#namesOf(handler)[0] ?? handler;
      if (!listeners.has(key)) listeners.set(key, handler);
    }
    // A file of handlers that cannot be read may have any name or topic.
    const found = [...named, ...listeners.values(), ...latestFirst.filter(({ unopened }) => unopened)];
    this.#found.set(name, found);
    return found;
  }

  /** Whether the play may have handlers that `find` cannot see. */
  get isIncomplete(): boolean {
    return (
      this.#hasUnknownName ||
      this.scopes.play.roles.some(({ role }) => [role, ...allDependencies(role)].some(({ unopened }) => unopened))
    );
  }

  missing(name: string, { source }: Task): VarforgeError {
    const hint = (): string | undefined =>
      didYouMean(
        name,
        this.all.flatMap((handler) => this.#namesOf(handler)),
      );
    return new VarforgeError('not-found', `the play has no handler '${name}'`, { source, subject: name, hint });
  }

  /** Which handlers answer to the name is decided at the flush, since a role may yet be included (generated-flow). */
  ask(name: string, runner: Runner, needs: readonly Need[]): void {
    note(this.#asked, name, runner, needs);
  }

  /** Turns the names that these hosts have asked for into handlers. */
  resolveNames(runners: readonly Runner[]): void {
    for (const [name, askers] of this.#asked) {
      for (const [runner, needs] of taken(askers, runners)) {
        let rivals = NO_NEEDS;
        for (const handler of this.find(name)) {
          const isNamed = this.#namesOf(handler).includes(name);
          this.add(handler, runner, isNamed ? mergeNeeds(needs, rivals) : needs);
          if (isNamed) rivals = mergeNeeds(rivals, this.#doubts.get(handler) ?? NO_NEEDS);
        }
      }
    }
  }

  add(handler: Task, runner: Runner, needs: readonly Need[]): void {
    note(this.#pending, handler, runner, mergeNeeds(needs, this.#doubts.get(handler) ?? NO_NEEDS));
  }

  /** Whether the host has, or may have, a handler to run. */
  awaits(runner: Runner): boolean {
    return [...this.#asked.values(), ...this.#pending.values()].some((notifiers) => notifiers.has(runner));
  }

  /** Says that these handlers came with a role that may not be included. */
  doubt(handlers: readonly Task[], needs: readonly Need[]): void {
    for (const handler of handlers) this.#doubts.set(handler, needs);
    this.#found.clear();
  }

  /** Those of the hosts that have notified the handler, which then no longer have. */
  take(handler: Task, runners: readonly Runner[]): Map<Runner, readonly Need[]> {
    return taken(this.#pending.get(handler), runners);
  }

  /** A name is templated without a host, and one that cannot be is no name. */
  #namesOf(handler: Task): readonly string[] {
    const known = this.#names.get(handler);
    if (known) return known;
    const raw: Value = handler.mapping.get('name') ?? null;
    const { scopes } = this;
    const name =
      typeof raw === 'string'
        ? raw
        : presumed(
            attempt(scopes.fleet.session, () => finalize(scopes.scope(undefined, handler.inherited).bind(raw, 'name'))),
          );
    if (name instanceof UnknownValue) this.#hasUnknownName = true;
    const names = name === null || isSetback(name) ? [] : spellingsOf(toText(withoutSecrets(name)), handler);
    this.#names.set(handler, names);
    return names;
  }
}
