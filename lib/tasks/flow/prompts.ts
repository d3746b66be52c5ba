import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt } from '../../eval/attempt.js';
import { asSecret, finalize, holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { parseBoolean } from '../../formats/boolean.js';
import { Secret, Unknown } from '../../formats/source-values.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Definitions } from '../../project/definitions.js';
import type { Play } from '../../project/playbook/play.js';
import { mappingsIn, written } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { enterPlay } from './loading.js';

/** It is evaluated before any host runs, and sees no prompt's answer (prompt-defaults). */
function defaultAnswer(raw: Value, play: Play, fleet: Fleet): Value {
  const scope = enterPlay(fleet, play).scope(undefined);
  const value = attempt(fleet.session, () => finalize(scope.bind(raw, 'vars_prompt')));
  if (value instanceof UnknownValue) return new Unknown(value.needs);
  if (value instanceof VarforgeError) throw value;
  return holdsSecret(value) ? asSecret(toText(withoutSecrets(value))) : toText(value);
}

function answerTo(prompt: Dict, name: string, play: Play, fleet: Fleet): Value {
  const { session } = fleet;
  const key = `prompt:${name}`;
  const need = { kind: 'prompt', name, key } as const;
  const fallback = prompt.get('default') ?? null;
  // The hash of an `encrypt` prompt has a salt of its own, so the caller supplies the hash itself.
  const mustAsk = fallback === null || prompt.has('encrypt');
  const answer = mustAsk && !session.answers.has(key) ? session.asker?.ask(need, key) : session.answers.get(key);
  // What a private prompt is told is usually a password.
  if (answer !== undefined) return parseBoolean(prompt.get('private') ?? true) ? new Secret(answer) : answer;
  if (mustAsk) return new Unknown([need]);
  return defaultAnswer(fallback, play, fleet);
}

/** Gives a play the variables of its `vars_prompt`. An extra variable of the same name stops the prompt. */
export function answerPrompts(play: Play, fleet: Fleet): void {
  const list = written(play.mapping, 'vars_prompt');
  const prompts = list?.value instanceof Dict ? { ...list, value: [list.value] } : list;
  const definitions: Definitions = new Map();
  for (const prompt of mappingsIn(prompts, 'prompt')) {
    const { source } = prompt;
    if (!prompt.has('name')) throw new VarforgeError('syntax', "the prompt has no 'name'", { source });
    const name = toText(prompt.get('name') as Value);
    if (!fleet.options.extraVariables.has(name))
      definitions.set(name, { raw: answerTo(prompt, name, play, fleet), source });
  }
  play.variables.push(definitions);
}
