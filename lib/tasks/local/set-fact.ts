import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { asSecret, revealed } from '../../eval/finalize.js';
import { refuseSecretName } from '../../eval/secrets/conceal.js';
import { Unknown } from '../../eval/unknown/doubts.js';
import { Sketch } from '../../eval/unknown/sketch.js';
import { trustText } from '../../formats/source-values.js';
import { checkVariableName } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import { defining, type Effect, makingUnknown } from '../effects.js';
import { asBoolean } from '../fields/keywords.js';
import type { LocalAction } from './action.js';

/** A name that the task itself wrote may be a template. */
function rawName(key: Value, { task }: Draft): Value {
  return typeof key === 'string' && task.action.inline.has(key) ? trustText(key, task.source) : key;
}

function nameOf(key: Value, draft: Draft): string {
  const name = draft.finalize(rawName(key, draft), 'name');
  return checkVariableName(refuseSecretName(name, "a fact's name", draft.scope.place.session));
}

export const setFact: LocalAction = {
  perform({ args: { values, readData }, draft }) {
    const { source, inherited } = draft.task;
    const isCacheable = asBoolean(revealed(values.get('cacheable') ?? false), 'cacheable');
    const entries = values
      .entries()
      .filter(([key]) => key !== 'cacheable')
      .map(([key, value]): [string, Value] => [nameOf(key, draft), inherited.isSecret ? asSecret(value) : value]);
    if (entries.length === 0) throw new VarforgeError('type', 'set_fact sets nothing');
    const facts = new Dict(entries);
    const effects: Effect[] = [defining('set-fact', entries, source, readData)];
    if (isCacheable) effects.push({ kind: 'facts', change: (known) => known.with(facts), saved: facts });
    return { result: Dict.of({ ansible_facts: facts }), effects, shown: facts };
  },

  doubt({ args: { slots }, draft }, needs) {
    const { source } = draft.task;
    if (!slots) return [{ kind: 'doubt', layer: 'set-fact', doubt: { covers: () => true, needs }, source }];
    const effects: Effect[] = [];
    const names: string[] = [];
    for (const key of slots.keys().filter((other) => other !== 'cacheable')) {
      const name = attempt(draft.scope.place.session, () => nameOf(key, draft));
      const sketch = isSetback(name) ? Sketch.of(rawName(key, draft), draft.scope) : undefined;
      if (sketch)
        effects.push({
          kind: 'doubt',
          layer: 'set-fact',
          doubt: { covers: (other) => sketch.fits(other), needs },
          source,
        });
      else names.push(name as string);
    }
    const unknowns = new Dict(names.map((name) => [name, new Unknown(needs)]));
    if (slots.has('cacheable')) effects.push({ kind: 'facts', change: (known) => known.with(unknowns) });
    return [...effects, makingUnknown('set-fact', names, needs, source)];
  },
};
