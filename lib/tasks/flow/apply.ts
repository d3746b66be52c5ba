// An include evaluates its `apply` at once, with its own variables, and hands on the values (apply-is-evaluated-at-once).
// Only `include_tasks` with a loop hands on the templates (apply-in-a-loop).
import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { isConstant, OfScope } from '../../eval/cells.js';
import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { DATA, hasRead } from '../../eval/marks.js';
import { OMIT } from '../../formats/omit.js';
import { LocatedDict, TemplateText } from '../../formats/source-values.js';
import { amended } from '../../project/definitions.js';
import { staticArguments } from '../../project/playbook/include-options.js';
import { type Inherited, inherit, variablesIn, withVariables } from '../../project/playbook/inheritance.js';
import { BLOCK_KEYWORDS, checkKeywords } from '../../project/playbook/keywords.js';
import type { Task } from '../../project/playbook/nodes.js';
import { writtenDict } from '../../project/playbook/shapes.js';
import type { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import { requireTrusted } from '../fields/trusted-text.js';

function optionsOf(task: Task): Dict {
  return staticArguments(task, task.action.name as 'include_tasks');
}

/** Text that a template has made is no condition. It fails each included task, and not the include (text-in-apply-when). */
function refusalOf(conditions: Value, template: TemplateText, draft: Draft): VarforgeError | undefined {
  const texts = [conditions].flat().filter((each): each is string => typeof each === 'string' && each.trim() !== '');
  try {
    requireTrusted(texts, template, draft, 'the condition');
    return undefined;
  } catch (error) {
    if (error instanceof VarforgeError && error.code !== 'limit') return error;
    throw error;
  }
}

function failingWith(fault: VarforgeError): OfScope {
  return new OfScope(() => {
    throw fault;
  });
}

/** The `apply` of one invocation. A template whose value is not certain stays as it is written. */
export class Applied {
  /** What its templates gave. Hosts for which these differ take their turns one after the other. */
  readonly values: Value[] = [];
  readonly #keywords: Value;
  #readData = false;

  constructor(private readonly draft: Draft) {
    const { inline, beneath } = draft.task.action;
    const raw = beneath.length === 0 ? inline.get('apply') : optionsOf(draft.task).get('apply');
    this.#keywords = this.#evaluated(raw ?? null);
    if (draft.task.loop && draft.task.action.name === 'include_tasks')
      [this.#keywords, this.#readData] = [raw ?? null, false];
  }

  /** What the included tasks inherit. */
  within(outer: Inherited): Inherited {
    if (!writtenDict(optionsOf(this.draft.task), 'apply')) return outer;
    const keywords = this.#keywords as Dict;
    checkKeywords(keywords, BLOCK_KEYWORDS, 'apply');
    const own = variablesIn(keywords);
    const variables = this.#readData ? amended(own, (definition) => ({ ...definition, isData: true })) : own;
    return withVariables(inherit(outer, keywords), 'block-vars', variables);
  }

  /** @param keyword The one that `raw` is, or is a part of. */
  #evaluated(raw: Value, keyword?: Value): Value {
    if (isConstant(raw)) return raw;
    if (raw instanceof TemplateText) return this.#valueOf(raw, keyword === 'when');
    if (Array.isArray(raw))
      return raw.map((member) => this.#evaluated(member, keyword)).filter((member) => member !== OMIT);
    if (!(raw instanceof LocatedDict)) return raw;
    const dict = new LocatedDict(raw.source);
    for (const [key, member] of raw.entries()) {
      const value = this.#evaluated(member, keyword ?? key);
      if (value !== OMIT) dict.setAt(key, value, raw.sourceOf(key));
    }
    return dict;
  }

  #valueOf(template: TemplateText, isCondition: boolean): Value {
    const { draft } = this;
    let refusal: VarforgeError | undefined;
    const value = attempt(draft.scope.place.session, () => {
      const finalized = draft.finalize(template, `apply ${template.text}`);
      this.#readData ||= hasRead(DATA);
      if (isCondition) refusal = refusalOf(finalized, template, draft);
      return finalized;
    });
    if (isSetback(value)) return template;
    this.values.push(value === OMIT ? [] : [value]);
    if (refusal) return failingWith(refusal);
    // The text of a secret stays one only where its template is evaluated with the condition.
    return isCondition && holdsSecret(value) && typeof withoutSecrets(value) !== 'boolean' ? template : value;
  }
}
