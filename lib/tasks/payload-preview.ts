import { holeNamed, previewOf } from '../eval/unknown/previews.js';
import { OMIT } from '../formats/omit.js';
import { Gaps } from '../jinja/preview/preview.js';
import type { Written } from '../project/playbook/shapes.js';
import { Dict } from '../python/dict.js';
import type { Slot } from '../python/lazy.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import { previewConditions } from './fields/conditions.js';
import type { Invocation } from './invocation.js';
import type { PayloadPreview, Target } from './payload.js';
/** The parts of a payload, still to be evaluated. */
export interface PayloadSlots {
  readonly slots: Dict;
  readonly unknownSets?: readonly Written[];
  readonly content?: Slot | undefined;
  /** Set where the payload itself cannot have them. */
  readonly environment?: Dict | undefined;
  readonly target?: Target | undefined;
  readonly hasUnknownEnvironment?: boolean;
}

export function skippedPreview(): PayloadPreview {
  return { skipped: true, gaps: new Gaps() };
}

/** Call it before the task has any effect, since it reads the variables again. */
export function previewPayload(
  { draft, options, payload, hasUnknownDelegate, doubt }: Invocation,
  parts: PayloadSlots,
): PayloadPreview {
  const { gaps, task } = draft;
  const { session } = draft.scope.place;
  const show = (slot: Slot, source = task.source): Value | undefined => {
    const preview = previewOf(slot, session);
    gaps.absorb(preview.gaps, ({ fault, certainty }) => ({ fault: fault.locatedAt(source), certainty }));
    return preview.value;
  };
  const showWritten = ({ value, source }: Written, part: string): Value | undefined =>
    show(draft.bind(value, part), source);
  const args = new Dict();
  for (const key of parts.slots.keys()) {
    const value = show(parts.slots.slot(key) as Slot);
    if (value !== OMIT) args.set(key, value === undefined ? holeNamed(toText(key)) : value);
  }
  for (const set of parts.unknownSets ?? [])
    args.set('_variable_params', showWritten(set, 'args') ?? holeNamed('args'));
  const environment = parts.hasUnknownEnvironment ? new Dict() : parts.environment;
  for (const written of parts.hasUnknownEnvironment ? task.inherited.environments : []) {
    const value = showWritten(written, 'environment');
    if (value instanceof Dict) environment?.update(value);
  }
  const [delegate] = hasUnknownDelegate ? (task.inherited.settings.get('delegate_to') ?? []) : [];
  if (delegate) showWritten(delegate, 'delegate_to');
  const loop = options.previewLoop?.();
  if (loop) gaps.absorb(loop.gaps);
  const { item } = options;
  const isOpen = doubt.length > 0 || payload.status === 'failed';
  const when = isOpen ? previewConditions(task.inherited.conditions, draft, gaps) : [];
  return {
    args,
    environment,
    target: parts.target,
    gaps,
    content: parts.content === undefined ? undefined : show(parts.content),
    item:
      !loop || payload.item !== undefined
        ? undefined
        : ((item && show(draft.scope.bind(item.value, 'item'))) ?? holeNamed('item')),
    loop: item ? undefined : loop?.value,
    when: when.length > 0 ? when : undefined,
  };
}
