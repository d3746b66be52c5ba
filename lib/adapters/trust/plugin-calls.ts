import { checkDeadline, spend } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import type { PluginCall, PluginResult, Variables } from '../../formats/installation.js';
import { toWire, type Wire } from '../../formats/wire.js';
import { HostVars, ScopeView } from '../../hosts/hostvars.js';
import { SETUP_FACTS } from '../../hosts/setup-facts.js';
import { Dict } from '../../python/dict.js';
import { Lazy, OnDemand, resolved, type Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import type { PluginProcess, Question } from './plugin-process.js';

/** A plugin that hangs for one host is likely to hang for each of them. */
const TOLERATED_HANGS = 2;
/** Part of the template that Python is given in place of a value that is not evaluated yet. */
const STAND_IN = '| varforge.bridge.read }}';
const STEPS_OF_A_QUESTION = 100;

/** A scope as a dictionary that is asked for one name at a time. */
class VariablesView extends Dict {
  constructor(private readonly scope: Variables) {
    super();
  }

  override has(name: Value): boolean {
    return this.scope.isDefined(name as string);
  }

  override slot(name: Value): Slot | undefined {
    return this.scope.slot(name as string);
  }
}

/** One request's calls of Python plugins. */
export class PluginCalls {
  /** The members that Python has been promised, and may ask for until the outermost call ends. */
  readonly #slots: Slot[] = [];
  readonly #hangs = new Map<string, number>();

  constructor(private readonly limits: Limits) {}

  call(process: PluginProcess, call: PluginCall, playbookFolder: string): PluginResult {
    const subject = call.kind === 'vars' ? `the vars plugin '${call.name}'` : `the ${call.kind} '${call.name}'`;
    const hang = (): VarforgeError => {
      const error = limitExceeded('pluginMilliseconds', this.limits);
      return error.with({ message: `${subject} hangs: ${error.message}` });
    };
    if ((this.#hangs.get(subject) ?? 0) >= TOLERATED_HANGS) throw hang();
    checkDeadline();
    const [slotCount, startedAt] = [this.#slots.length, performance.now()];
    const failures: unknown[] = [];
    try {
      const message = { ...this.#onWire(call), playbookFolder, seconds: this.limits.pluginMilliseconds / 1000 };
      const reply = process.call(this, message, (question) => {
        try {
          return this.#answer(question, call);
        } catch (error) {
          failures.push(error);
          return undefined;
        }
      });
      const holdsStandIn =
        'value' in reply && this.#slots.length > slotCount && JSON.stringify(reply.value).includes(STAND_IN);
      // A plugin may make do without a value that fails. One that is unknown might not have failed.
      const failure =
        failures.find((error) => !(error instanceof VarforgeError)) ??
        ('value' in reply && !holdsStandIn ? undefined : failures.at(-1));
      if (failure) throw failure;
      if (holdsStandIn) throw new VarforgeError('unsupported', `${subject} uses the text of a variable's template`);
      if ('value' in reply) return { value: reply.value, opened: reply.opened };
      if ('missing' in reply)
        return { missing: reply.missing.replace(/\[WARNING\]: |\s+$/g, ''), opened: reply.opened };
      if ('error' in reply) {
        const cause = reply.error.replace(/^Error rendering expression: /, '');
        const text = cause.includes(call.name) ? cause : `${subject} failed: ${cause}`;
        return { error: new VarforgeError(reply.isUndefined ? 'undefined' : 'template', text), opened: reply.opened };
      }
      if (performance.now() - startedAt < this.limits.pluginMilliseconds) {
        const how = reply.ended < 0 ? `signal ${-reply.ended}` : `exit code ${reply.ended}`;
        throw new VarforgeError('failed', `${subject} ended its Python process, with ${how}`);
      }
      this.#hangs.set(subject, (this.#hangs.get(subject) ?? 0) + 1);
      throw hang();
    } finally {
      this.#slots.length = slotCount;
    }
  }

  #onWire(call: PluginCall): object {
    if (call.kind === 'exists') return call;
    if (call.kind === 'vars') {
      return {
        ...call,
        entities: call.entities.map((entity) => ({ ...entity, variables: this.#encode(entity.variables) })),
      };
    }
    const args = call.args.map((arg) => this.#encode(arg));
    return { ...call, args, keywords: this.#encode(new Dict([...call.keywords])) };
  }

  #encode(value: Slot): Wire {
    return toWire(value, (member): Wire | undefined => {
      if (member instanceof Lazy) return { slot: this.#slots.push(member) - 1 };
      return member instanceof HostVars || member instanceof ScopeView
        ? { view: this.#slots.push(member) - 1 }
        : undefined;
    });
  }

  #answer(question: Question, call: PluginCall): Wire {
    spend(STEPS_OF_A_QUESTION);
    if (question.ask === 'variables') return 'variables' in call ? this.#offer(call.variables()) : null;
    const slot = this.#slots[question.slot];
    if (slot === undefined)
      throw new VarforgeError('unsupported', 'a plugin read a value that an earlier call gave it');
    if (question.ask !== 'member')
      return this.#encode(question.ask === 'keys' ? (slot as Dict).keys() : resolved(slot));
    const view = slot as Dict;
    return view.has(question.name) ? [this.#encode(view.slot(question.name) as Slot)] : [];
  }

  /** The slot of the whole scope, and the names whose slots follow it. A fact that may yet be gathered is among them. */
  #offer(scope: Variables): Wire {
    const view = new VariablesView(scope);
    const names = [...new Set([...scope.names(), ...SETUP_FACTS.filter((name) => scope.definition(name))])];
    const first = this.#slots.push(view) - 1;
    for (const name of names) this.#slots.push(new OnDemand(() => resolved(scope.slot(name) ?? null)));
    return [first, names];
  }
}
