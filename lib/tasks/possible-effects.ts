import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { Unknown } from '../formats/source-values.js';
import type { Definition } from '../project/definitions.js';
import { amended, overlaid, Unopened, withProviso } from '../project/definitions.js';
import { Dict } from '../python/dict.js';
import { ANY_HOST, type Effect } from './effects.js';
import { isFactModule, pendingFactsEffect } from './fact-modules.js';
import type { Arguments } from './fields/arguments.js';
import type { Invocation } from './invocation.js';
import { SOPS_LOADER, sopsEffect } from './local/include-vars.js';
import { LOCAL_ACTIONS } from './local/index.js';
/** What a task might do that may not run, or whose arguments are not known. */
export function possibleEffects(invocation: Invocation, args: Arguments, needs: readonly Need[]): readonly Effect[] {
  const { payload, draft, step } = invocation;
  const call = { run: step.run, draft, host: payload.host, args, surelyRuns: payload.surelyRuns };
  const local = LOCAL_ACTIONS.get(payload.action);
  if (local) return local.doubt?.(call, needs) ?? [];
  if (payload.action === SOPS_LOADER) return [sopsEffect(call, needs)];
  return isFactModule(payload.action) ? [pendingFactsEffect(payload.action, args.values, needs)] : [];
}

/** The same for a task that is taken to be skipped: what it would set keeps its value, provisionally. */
export function asProvisos(effects: readonly Effect[], needs: readonly Need[]): Effect[] {
  return effects.map((effect): Effect => {
    if (effect.kind !== 'define' && effect.kind !== 'doubt') return effect;
    const names =
      effect.kind === 'define' && !(effect.definitions instanceof Unopened)
        ? [...effect.definitions.keys()]
        : undefined;
    return { kind: 'proviso', layer: effect.layer, needs, names };
  });
}

/** Says more of the variables that the effects define. */
export function amendedEffects(effects: readonly Effect[], amend: (definition: Definition) => Definition): Effect[] {
  return effects.map((effect) =>
    effect.kind === 'define' ? { ...effect, definitions: amended(effect.definitions, amend) } : effect,
  );
}

/** Where `delegate_facts` is not known, what a task sets is unknown for both the host and its delegate. */
export function toEitherHost(
  effects: readonly Effect[],
  delegate: string | undefined,
  needs: readonly Need[],
): Effect[] {
  const unknown = new Unknown(needs);
  return amendedEffects(effects, ({ source }) => ({ raw: unknown, source })).flatMap((effect): Effect[] => {
    if (effect.kind === 'write' || effect.kind === 'inventory' || effect.kind === 'groups') return [effect];
    const facts =
      effect.kind === 'facts' && effect.saved && new Dict(effect.saved.keys().map((name) => [name, unknown]));
    const own: Effect = facts ? { kind: 'facts', change: (known) => known.with(facts) } : effect;
    return [own, { ...own, to: delegate ?? ANY_HOST }];
  });
}

/**
 * The effects of a local action that has run on provisional input.
 * @param proviso What its running at all rests on.
 */
export function provisionalEffects(
  invocation: Invocation,
  args: Arguments,
  effects: readonly Effect[],
  proviso: readonly Need[],
): readonly Effect[] {
  const all = mergeNeeds(proviso, invocation.draft.proviso);
  if (all.length === 0 || effects.length === 0) return effects;
  // Nothing can mark a group or a fact as provisional, so those are unknown.
  const rest = effects.some(({ kind }) => kind !== 'define')
    ? possibleEffects(invocation, args, all).filter(({ kind }) => kind !== 'define' && kind !== 'doubt')
    : [];
  const defined = effects.flatMap((effect): Effect[] => {
    if (effect.kind !== 'define') return [];
    if (effect.layer === 'include-vars') {
      const isOtherFile = args.provisional.size > 0;
      const definitions = amended(effect.definitions, (definition) => withProviso(definition, all));
      return [{ ...effect, definitions: isOtherFile ? overlaid([definitions, new Unopened(all)]) : definitions }];
    }
    const ofName = (name: string): readonly Need[] =>
      args.values.has(name) ? mergeNeeds(proviso, args.provisional.get(name) ?? NO_NEEDS) : all;
    const omitted = [...args.provisional.keys()].map(String).filter((name) => !args.values.has(name));
    return [
      {
        ...effect,
        definitions: new Map([...effect.definitions].map(([name, each]) => [name, withProviso(each, ofName(name))])),
      },
      ...(omitted.length > 0 ? [{ kind: 'proviso', layer: effect.layer, needs: all, names: omitted } as const] : []),
    ];
  });
  return [...defined, ...rest];
}
