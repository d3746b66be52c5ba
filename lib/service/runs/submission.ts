import { VarforgeError } from '../../diagnostics/errors.js';
import { backOff } from '../../facts/back-off.js';
import { equals } from '../../python/compare.js';
import type { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Backend } from '../backend.js';
import { type Call, dictField } from '../protocol/call.js';
import { decodeNews, losslessJson, type NewsHeader } from './news.js';
import type { Progress } from './progress.js';

/** Some call wins every round, so this many racing calls all succeed. */
const MAX_ATTEMPTS = 200;

/** The text is compared too, since `NaN` equals nothing. */
function checkSame(what: string, earlier: Value, later: Value): void {
  if (equals(earlier, later) || losslessJson(earlier) === losslessJson(later)) return;
  throw new VarforgeError('conflict', `the run already has another ${what}`, {
    hint: 'Nothing of this call was stored. `run.get` says what is next.',
  });
}

function resultsOf({ data }: Call<'run.next'>): Map<string, Dict> {
  const results = new Map<string, Dict>();
  for (const entry of (data.get('results') ?? []) as Dict[]) {
    const [id, result] = [entry.get('id') as string, entry.get('result') as Dict];
    checkSame(`result for '${id}'`, results.get(id) ?? result, result);
    results.set(id, result);
  }
  return results;
}

function refusal(progress: Progress, message: string, hint: string): VarforgeError {
  if (!progress.walk.lacksSecrets) return new VarforgeError('bad-request', message, { hint });
  return new VarforgeError('vault', `${message}, as far as it can be followed without its secrets`, {
    hint: 'Give `vaultPasswords`, and the values of `secretEnv`, with each call. They are never stored.',
  });
}

/** A repeated result is compared with the stored one, so a process need not remember any. */
async function newResults(results: ReadonlyMap<string, Dict>, progress: Progress): Promise<Map<string, Dict>> {
  const { entryOfResult, journal, walk } = progress;
  const fresh = new Map([...results].filter(([id]) => !entryOfResult.has(id)));
  const unknown = [...fresh.keys()].find((id) => !walk.live.awaits(id));
  if (unknown !== undefined)
    throw refusal(progress, `the run has handed out no payload '${unknown}'`, 'Use the `id` of a payload in `next`.');
  for (const index of new Set([...results.keys()].flatMap((id) => entryOfResult.get(id) ?? []))) {
    const stored = (await journal.read<NewsHeader>(index, index)).flatMap((entry) => [...decodeNews(entry).results]);
    for (const [id, result] of stored) checkSame(`result for '${id}'`, result, results.get(id) ?? result);
  }
  return fresh;
}

function newAnswers(answers: Dict, progress: Progress): Map<string, Value> {
  const fresh = new Map<string, Value>();
  const asked = new Set(answers.size > 0 ? progress.walk.needs.flatMap((need) => ('key' in need ? need.key : [])) : []);
  for (const [key, answer] of answers.entries() as [string, Value][]) {
    const earlier = progress.answers.get(key);
    if (earlier !== undefined) checkSame(`answer for '${key}'`, earlier, answer);
    else if (asked.has(key)) fresh.set(key, answer);
    else throw refusal(progress, `the run has not asked for '${key}'`, 'Use the whole `key` of a need in `needs`.');
  }
  return fresh;
}

/** Stores what is new in a call: all of it, or nothing where any of it is refused. */
export async function submit(call: Call<'run.next'>, progress: Progress, backend: Backend): Promise<void> {
  const given = resultsOf(call);
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const news = {
      results: await newResults(given, progress),
      answers: newAnswers(dictField(call, 'answers'), progress),
    };
    if (news.results.size + news.answers.size === 0 || (await progress.add(news, backend))) return;
    await backOff(attempt);
    await progress.catchUp(backend);
  }
  throw new VarforgeError('unavailable', 'other calls kept getting to the run first', {
    hint: 'Send the same call again.',
  });
}
