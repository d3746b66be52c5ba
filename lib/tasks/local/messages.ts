import { VarforgeError } from '../../diagnostics/errors.js';
import { Evaluation } from '../../eval/evaluation.js';
import { finalize, revealed } from '../../eval/finalize.js';
import { DATA, hasRead } from '../../eval/marks.js';
import { refuseSecretName } from '../../eval/secrets/conceal.js';
import { keepingEnvelopes } from '../../eval/secrets/envelopes.js';
import { TemplateText, trustText, writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { OnDemand } from '../../python/lazy.js';
import { toText, typeName } from '../../python/text.js';
import { Undefined, type Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import { holds } from '../fields/conditions.js';
import { asBoolean, asInteger } from '../fields/keywords.js';
import { requireTrusted } from '../fields/trusted-text.js';
import { checkOptions, type LocalAction, type LocalCall, reportedFailure } from './action.js';

function failure(message: Value): VarforgeError {
  const clear = revealed(message);
  return new VarforgeError('failed', (Array.isArray(clear) ? clear : [clear]).map(toText).join('\n'));
}

function shownVariable({ args, draft }: LocalCall): Dict {
  const written = finalize(args.slots?.slot('var') ?? null);
  const expression = toText(refuseSecretName(written, "debug's 'var'", draft.scope.place.session));
  const { inline, beneath } = draft.task.action;
  requireTrusted(
    [expression],
    [inline.get('var') ?? null, ...beneath.map(({ value }) => value)],
    draft,
    "debug's 'var'",
  );
  const evaluation = new Evaluation(draft.scope, { path: () => [draft.label('var')] });
  const value = (): Value => {
    const found = evaluation.evaluateExpression(expression);
    return found instanceof Undefined ? `<< error 1 - ${found.error.message} >>` : found;
  };
  try {
    return new Dict([[expression, finalize(new OnDemand(value))]]);
  } catch (error) {
    // Ansible shows the broken members of a value in place, and goes on.
    if (!(error instanceof VarforgeError) || error.code !== 'undefined') throw error;
    return new Dict([[expression, '<< error 1 >>']]);
  }
}

function shownMessage({ args: { values, slots }, draft }: LocalCall): Value {
  const message = values.get('msg') as Value;
  if (draft.task.register === undefined) return message;
  return keepingEnvelopes(message, slots?.slot('msg') ?? null, draft.scope.place.session);
}

export const debug: LocalAction = {
  perform(call) {
    const { values } = call.args;
    checkOptions('debug', values, ['msg', 'var', 'verbosity']);
    if (values.has('msg') && values.has('var')) throw new VarforgeError('type', "debug takes 'msg' or 'var', not both");
    const verbosity = asInteger(revealed(values.get('verbosity') ?? 0n), 'verbosity');
    if (verbosity > call.run.fleet.session.project.config.get('DEFAULT_VERBOSITY')) {
      return { result: Dict.of({ skipped_reason: 'Verbosity threshold not met.', skipped: true, failed: false }) };
    }
    const hasVariable = (values.get('var') ?? null) !== null;
    const result = hasVariable
      ? shownVariable(call)
      : Dict.of({ msg: values.has('msg') ? shownMessage(call) : 'Hello world!' });
    return { result: result.set('failed', false) };
  },
};

export const fail: LocalAction = {
  perform({ args: { values } }) {
    checkOptions('fail', values, ['msg']);
    const msg = values.get('msg') ?? 'Failed as requested from task';
    return { result: Dict.of({ failed: true, msg }), failure: failure(msg) };
  },
};

/** `that` may be one template that gives a list of conditions. */
function assertionsOf(raw: Value, draft: Draft): Value[] {
  if (Array.isArray(raw)) return raw;
  if (!(raw instanceof TemplateText) || !/^\{\{.*\}\}$/s.test(raw.text.trim())) return [raw];
  const value = revealed(draft.finalize(raw, 'that'));
  if (!Array.isArray(value)) return [raw];
  requireTrusted(
    value.filter((member) => typeof member === 'string'),
    raw,
    draft,
    "assert's 'that'",
  );
  return value.map((member) => (typeof member === 'string' ? trustText(member) : member));
}

function messageOption(values: Dict, names: readonly string[], otherwise: string): Value {
  const message = names.map((name) => values.get(name) ?? null).find((value) => value !== null) ?? otherwise;
  if (message instanceof Dict)
    throw new VarforgeError('type', `'${names[0]}' must be text or a list, not a ${typeName(message)}`);
  return message;
}

export const assert: LocalAction = {
  rawArguments: ['that'],
  perform({ args: { values }, draft }) {
    checkOptions('assert', values, ['that', 'msg', 'fail_msg', 'success_msg', 'quiet']);
    asBoolean(revealed(values.get('quiet') ?? false), 'quiet');
    const written = draft.task.action.inline.get('that');
    const that = written ?? values.get('that') ?? null;
    if (that === null) throw new VarforgeError('type', "assert needs the option 'that'");
    if (written === undefined) refuseSpread(draft);
    const msg = messageOption(values, ['fail_msg', 'msg'], 'Assertion failed');
    const broken = assertionsOf(written ?? revealed(that), draft).find((assertion) => !holds(assertion, draft));
    if (broken === undefined) {
      return {
        result: Dict.of({ changed: false, msg: messageOption(values, ['success_msg'], 'All assertions passed') }),
      };
    }
    const assertion = writtenText(broken) ?? broken;
    const error = failure(msg);
    return {
      result: Dict.of({ failed: true, evaluated_to: false, assertion, msg }),
      failure: error.with({ message: `${error.message} (${toText(assertion).trim()})` }),
    };
  },
};

/** Conditions that came through `args` are evaluated only if nothing in the arguments is data. */
function refuseSpread(draft: Draft): void {
  for (const { value } of draft.task.action.beneath) draft.finalize(value, 'args');
  if (!hasRead(DATA)) return;
  throw new VarforgeError(
    'template',
    "assert's 'that' may come from a host or a file, and such text is never evaluated",
  );
}

export const setStats: LocalAction = {
  perform({ args: { values }, draft }) {
    checkOptions('set_stats', values, ['data', 'per_host', 'aggregate']);
    const given = values.get('data') ?? new Dict();
    if (!(revealed(given) instanceof Dict))
      return reportedFailure(new VarforgeError('type', "set_stats needs a dictionary as 'data'"));
    const written = draft.task.action.inline.get('data');
    // Its keys are templates, where the task itself wrote them (templated-keys).
    const keyOf = (key: Value): Value =>
      typeof key === 'string' && written instanceof Dict
        ? refuseSecretName(draft.finalize(trustText(key), 'data'), 'a key', draft.scope.place.session)
        : key;
    const data = given instanceof Dict ? new Dict(given.entries().map(([key, value]) => [keyOf(key), value])) : given;
    const flag = (name: string, otherwise: boolean): boolean =>
      asBoolean(revealed(values.get(name) ?? otherwise), name);
    const stats = Dict.of({ data, per_host: flag('per_host', false), aggregate: flag('aggregate', true) });
    return { result: Dict.of({ changed: false, ansible_stats: stats }) };
  },
};
