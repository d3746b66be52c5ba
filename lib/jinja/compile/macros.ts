import { nested, spend } from '../../diagnostics/budget.js';
import { Undefined, type Value } from '../../python/values.js';
import { compileStored } from '../preview/expressions.js';
import { Macro, type MacroArguments, type MacroSignature } from '../runtime/macro.js';
import { type Evaluate, Frame } from '../runtime/render.js';
import type { MacroDefinition } from '../syntax/tree.js';
import type { LexicalScope } from './lexical-scope.js';
import { compileBody } from './statements.js';

const STEPS_OF_A_CALL = 4;
const IMPLICIT_PARAMETERS = ['caller', 'varargs', 'kwargs'];

interface CompiledMacro {
  readonly signature: MacroSignature;
  run(frame: Frame, args: MacroArguments): Value;
}

/** Gives the macro as a value, which sees the names of the frame that it was defined in. */
export function compileMacro(definition: MacroDefinition, scope: LexicalScope): Evaluate {
  const implicit = IMPLICIT_PARAMETERS.filter(
    (name) => !definition.parameters.some((parameter) => parameter.name === name),
  );
  const macro = scope.inner('function', (inner) => compileMacroBody(definition, inner), implicit);
  return (frame) => {
    const { signature, run } = macro.compiled;
    return new Macro(signature, (args) => nested(() => run(new Frame(frame.page, frame), args)));
  };
}

function compileMacroBody({ name, parameters, body }: MacroDefinition, scope: LexicalScope): CompiledMacro {
  const slots = parameters.map((parameter) => scope.slotOf(parameter.name));
  const fallbacks = parameters.map(({ name: parameter, fallback }): Evaluate => {
    if (fallback) return compileStored(fallback, scope);
    return () => Undefined.because(`the macro '${name}' was not given '${parameter}'`);
  });
  const write = compileBody(body, scope);
  return {
    signature: { name, parameters: parameters.map((parameter) => parameter.name), implicit: scope.implicitReads },
    run(frame: Frame, { declared, implicit }: MacroArguments): Value {
      spend(STEPS_OF_A_CALL);
      for (const [index, slot] of slots.entries()) frame.slots[slot] = declared[index];
      for (const [parameter, value] of implicit) frame.slots[scope.slotOf(parameter)] = value;
      for (const [index, slot] of slots.entries()) {
        if (declared[index] === undefined) frame.slots[slot] = (fallbacks[index] as Evaluate)(frame);
      }
      return frame.render.captureCall('macro', (output) => write(frame, output));
    },
  };
}
