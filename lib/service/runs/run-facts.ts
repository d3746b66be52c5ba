import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { isOutage } from '../../facts/bulk.js';
import type { Backend } from '../backend.js';
import { type FactUpdate, saveFacts } from '../save-facts.js';
import type { Progress } from './progress.js';

/**
 * Writes to the cache the facts that the journal does not say are there, and then has it say so. They carry the time
 * of their entry, so that writing them again after a crash undoes nothing newer.
 * @returns Why the cache refused the facts of some hosts. That does not stop the run.
 */
export async function saveRunFacts(progress: Progress, project: string, backend: Backend): Promise<Diagnostic[]> {
  const { unsavedFacts, lastIndex, isBehind, start } = progress;
  if (unsavedFacts.length === 0 || isBehind) return [];
  const address = { project, factScope: start.call.request.factScope };
  const refusals: Diagnostic[] = [];
  async function save(updates: readonly FactUpdate[], time: number): Promise<void> {
    try {
      await saveFacts(updates, address, backend, time);
    } catch (error) {
      if (isOutage(error) || !(error instanceof VarforgeError)) throw error;
      if (updates.length === 1) refusals.push(error.toDiagnostic());
      else for (const update of updates) await save([update], time);
    }
  }
  for (const time of new Set(unsavedFacts.map((each) => each.time)))
    await save(
      unsavedFacts.filter((each) => each.time === time),
      time,
    );
  // If another call gets there first, the next one saves them again.
  await progress.add({ results: new Map(), answers: new Map(), savedThrough: lastIndex }, backend);
  return refusals;
}
