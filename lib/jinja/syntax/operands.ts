import type { CallArguments, Expression } from './tree.js';

function argumentsOf({ positional, keywords, morePositional, moreKeywords }: CallArguments): Expression[] {
  return [...positional, ...keywords.values(), morePositional ?? [], moreKeywords ?? []].flat();
}

/** The expressions directly inside one, in the order in which they are evaluated. */
export function operandsOf(node: Expression): readonly Expression[] {
  switch (node.typename) {
    case 'Symbol':
    case 'Literal':
    case 'TemplateData':
    case 'Capture':
      return [];
    case 'List':
    case 'Tuple':
    case 'Concat':
      return node.children;
    case 'Dict':
      return node.pairs.flat();
    case 'Attribute':
    case 'Not':
    case 'Neg':
    case 'Pos':
      return [node.target];
    case 'Item':
      return [node.target, node.key];
    case 'Slice':
      return [node.target, ...node.bounds];
    case 'Call':
      return [node.callee, ...argumentsOf(node.args)];
    case 'PluginCall':
      return [node.input, ...argumentsOf(node.args)];
    case 'And':
    case 'Or':
    case 'Pow':
    case 'Arithmetic':
      return [node.left, node.right];
    case 'Compare':
      return [node.first, ...node.rest.map(({ operand }) => operand)];
    case 'InlineIf':
      return [node.test, node.body, node.otherwise ?? []].flat();
  }
}
