import type { VarforgeError } from '../../diagnostics/errors.js';
import type { Scope } from '../../eval/scope.js';
import { writtenText } from '../../formats/source-values.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { Play } from '../../project/playbook/play.js';
import { writtenList } from '../../project/playbook/shapes.js';
import type { Fault } from './report.js';
import type { Vocabulary } from './vocabulary.js';

const READS_COMMAND_LINE =
  /\bansible_(?:limit|run_tags|play_hosts\w*|play_batch)\b|\(\s*['"](?:ansible\.builtin\.)?env['"]/;
const TESTED_NAME = /(?<![\w.])(\w+)\s*(?:is +(?:not +)?(?:un)?defined|\|\s*(?:default|d)\b)/g;
const HINT =
  'The playbook seems to need -e, -l or an environment variable. Its -e and -l belong under `targets` in varforge.yml.';

/**
 * What a playbook must be given on the command line. Where `--all` has found it, nobody has said how it is run,
 * so a fault that such an input explains is no finding.
 */
export class MissingInputs {
  readonly #names = new Set<string>();
  #hasStopped = false;

  constructor(private readonly vocabulary: Vocabulary) {}

  /** Inventory variables do not count in `hosts`, so one that is undefined there can only come from `-e`. */
  meetPlay({ mapping }: Play): void {
    const patterns = writtenList(mapping, 'hosts').map(({ value }) => writtenText(value) ?? '');
    for (const [, name = ''] of patterns.join().matchAll(/\{\{\s*(\w+)/g)) this.#names.add(name);
  }

  /** @returns The fault as a warning, if a missing input explains it. */
  explain(fault: VarforgeError, at?: { task: Task; scope: Scope }): Fault | undefined {
    const { code, reason, subject = '', chain = [] } = fault;
    // `user: "{{ user }}"` is a circle until -e overrides it.
    const isCircle = code === 'template' && chain.some(({ name }) => name === subject);
    const isInput =
      (reason === 'undefined-name' || isCircle) && (this.#names.has(subject) || this.vocabulary.isGiven(subject));
    // Whatever it checks after a check of its inputs has failed may rest on them too.
    if (code === 'failed' && at) this.#hasStopped = this.#asksForInput(at.task, at.scope) || this.#hasStopped;
    return isInput || (code === 'failed' && this.#hasStopped) ? { ...fault.toDiagnostic(), hint: HINT } : undefined;
  }

  #asksForInput({ inherited, action }: Task, scope: Scope): boolean {
    const { vocabulary } = this;
    const conditions = [...inherited.conditions, ...writtenList(action.inline, 'that')];
    const text = conditions.map(({ value }) => writtenText(value) ?? '').join('\n');
    const lacking = Array.from(text.matchAll(TESTED_NAME), ([, name = '']) => name).filter(
      (name) => !scope.definition(name) && (vocabulary.isGiven(name) || !vocabulary.isSet(name)),
    );
    for (const name of lacking) this.#names.add(name);
    return lacking.length > 0 || READS_COMMAND_LINE.test(text);
  }
}
