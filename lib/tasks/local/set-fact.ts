import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { asSecret, revealed } from '../../eval/finalize.js';
import { refuseSecretName } from '../../eval/secrets/conceal.js';
import { keepingEnvelopes } from '../../eval/secrets/envelopes.js';
import { NamePattern } from '../../eval/unknown/name-pattern.js';
import { previewOf } from '../../eval/unknown/previews.js';
import { OMIT } from '../../formats/omit.js';
import { Secret, trustText, Unknown } from '../../formats/source-values.js';
import type { Definition, Definitions } from '../../project/definitions.js';
import { checkVariableName } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import type { Effect } from '../effects.js';
import { asBoolean } from '../fields/keywords.js';
import { hasNoLog } from '../fields/no-log.js';
import { storedValue } from '../fields/stored-values.js';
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
  perform({ args: { values, slots, readData }, draft }) {
    const { source, inherited } = draft.task;
    const isCacheable = asBoolean(revealed(values.get('cacheable') ?? false), 'cacheable');
    const given = values.entries().filter(([key]) => key !== 'cacheable');
    const named = <T>(convert: (value: Value, key: Value) => T): [string, T][] =>
      given.map(([key, value]) => [nameOf(key, draft), convert(value, key)]);
    const entries = named((value) => (inherited.isSecret ? asSecret(value) : value));
    if (entries.length === 0) throw new VarforgeError('type', 'set_fact sets nothing');
    const facts = new Dict(entries);
    const stored = named((value, key): Definition => {
      const madeFrom = draft.task.action.inline.get(key);
      const kept = storedValue(value, madeFrom ?? null, slots?.slot(key) ?? null, draft);
      return { raw: inherited.isSecret ? new Secret(kept) : kept, source, isData: readData, madeFrom };
    });
    const effects: Effect[] = [{ kind: 'define', layer: 'set-fact', definitions: new Map(stored) }];
    if (isCacheable) effects.push({ kind: 'facts', change: (known) => known.with(facts), saved: facts });
    const { session } = draft.scope.place;
    const reported =
      draft.task.register === undefined || inherited.isSecret
        ? facts
        : new Dict(named((value, key) => keepingEnvelopes(value, slots?.slot(key) ?? null, session)));
    return { result: Dict.of({ ansible_facts: reported }), effects, shown: facts };
  },

  doubt({ args: { slots, values, provisional, readData }, draft, surelyRuns }, needs) {
    const { source } = draft.task;
    const { session } = draft.scope.place;
    if (!slots) return [{ kind: 'doubt', layer: 'set-fact', doubt: { covers: () => true, needs }, source }];
    const effects: Effect[] = [];
    const definitions: Definitions = new Map();
    const showsValues = surelyRuns && draft.faults.length === 0 && !hasNoLog(draft);
    for (const key of slots.keys().filter((other) => other !== 'cacheable')) {
      const name = attempt(session, () => nameOf(key, draft));
      if (isSetback(name)) {
        const pattern = NamePattern.of(previewOf(draft.bind(rawName(key, draft), 'name'), session).value);
        effects.push({
          kind: 'doubt',
          layer: 'set-fact',
          doubt: { covers: (other) => pattern.fits(other), needs },
          source,
        });
      } else if (showsValues && values.has(key)) {
        definitions.set(name, {
          raw: values.get(key) as Value,
          source,
          isData: readData,
          proviso: provisional.get(key),
        });
      } else {
        const preview = showsValues ? previewOf(slots.slot(key) as Slot, session) : undefined;
        if (preview?.value !== OMIT || preview.gaps.needs.length > 0)
          definitions.set(name, {
            raw: new Unknown(
              preview?.gaps.needs.length ? preview.gaps.needs : needs,
              preview?.value === OMIT ? undefined : preview?.value,
            ),
            source,
          });
      }
    }
    const unknowns = new Dict([...definitions.keys()].map((name) => [name, new Unknown(needs)]));
    if (slots.has('cacheable')) effects.push({ kind: 'facts', change: (known) => known.with(unknowns) });
    return [...effects, { kind: 'define', layer: 'set-fact', definitions }];
  },
};
