import { type AnswerableNeed, mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import { attempt, presumed } from '../../eval/attempt.js';
import { MASK } from '../../eval/encode.js';
import { asSecret } from '../../eval/finalize.js';
import { concealedError, concealedNeed } from '../../eval/secrets/conceal.js';
import { Gaps } from '../../jinja/preview/preview.js';
import type { Project } from '../../project/project.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import type { Invocation } from '../invocation.js';
import type { PayloadPreview } from '../payload.js';
import { settingOf } from './keywords.js';

function masked(dict: Dict | undefined): Dict | undefined {
  return dict && new Dict(dict.entries().map(([key, value]) => [key, asSecret(value)]));
}

/** A task from a secret file counts too. Where `no_log` is not known, it is taken as true. */
export function hasNoLog(draft: Draft): boolean {
  const { session } = draft.scope.place;
  const { settings, isSecret } = draft.task.inherited;
  const noLog = settings.has('no_log') ? presumed(attempt(session, () => settingOf(draft, 'no_log'))) : undefined;
  return isSecret || (noLog ?? session.project.config.get('DEFAULT_NO_LOG')) !== false;
}

function quotesArguments(need: Need): need is AnswerableNeed {
  return 'args' in need && !need.key.startsWith(`${need.name}:${MASK}:`);
}

/** The need of a lookup or a plugin quotes its arguments, which `no_log` hides. */
export function loggableNeeds(needs: readonly Need[], draft: Draft): readonly Need[] {
  const { reveal, project } = draft.scope.place.session;
  if (reveal || !needs.some(quotesArguments) || !hasNoLog(draft)) return needs;
  const concealed = needs.map((need) => [quotesArguments(need) ? concealedNeed(need, project) : need]);
  return concealed.reduce(mergeNeeds, NO_NEEDS);
}

function maskedPreview(preview: PayloadPreview, project: Project): PayloadPreview {
  const { args, content, environment, item, loop, target } = preview;
  const hide = (value: Value | undefined): Value | undefined => (value === undefined ? undefined : asSecret(value));
  const gaps = new Gaps();
  for (const { fault, certainty } of preview.gaps.faults) gaps.addFault(concealedError(fault, project), certainty);
  for (const operand of preview.gaps.operands) gaps.operands.add({ ...operand, isSecret: true });
  return {
    args: masked(args),
    content: hide(content),
    environment: masked(environment),
    item: hide(item),
    loop: hide(loop),
    target,
    gaps,
  };
}

export function applyNoLog({ draft, payload }: Invocation): void {
  if (!hasNoLog(draft)) return;
  const { session } = draft.scope.place;
  payload.args = masked(payload.args);
  if (payload.item !== undefined) payload.item = asSecret(payload.item);
  if (payload.content !== undefined) payload.content = asSecret(payload.content);
  payload.environment = masked(payload.environment);
  if (draft.task.inherited.isSecret) payload.name = asSecret(payload.name);
  if (session.reveal) return;
  payload.needs = loggableNeeds(payload.needs, draft);
  if (payload.preview && !payload.preview.skipped) payload.preview = maskedPreview(payload.preview, session.project);
  payload.faults = payload.faults.map((fault) => concealedError(fault, session.project));
}
