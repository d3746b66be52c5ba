// Where a node is built by nunjucks itself, its `typename` and fields are nunjucks' own.

interface Node<Typename extends string> {
  readonly typename: Typename;
  /** Counts from 1. */
  readonly lineno: number;
}

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '//' | '%';
export type ComparisonOperator = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export interface Operands {
  readonly left: Expression;
  readonly right: Expression;
}

export interface CallArguments {
  readonly positional: readonly Expression[];
  readonly keywords: ReadonlyMap<string, Expression>;
  /** `*args` and `**kwargs`. */
  readonly morePositional?: Expression | undefined;
  readonly moreKeywords?: Expression | undefined;
}

export type Name = Node<'Symbol'> & { readonly value: string };
export type Call = Node<'Call'> & { readonly callee: Expression; readonly args: CallArguments };
export type PluginCall = Node<'PluginCall'> & {
  readonly kind: 'filter' | 'test';
  readonly name: string;
  readonly input: Expression;
  readonly args: CallArguments;
};

export type Expression =
  | Name
  | Call
  | PluginCall
  | (Node<'Literal'> & { readonly value: null | boolean | bigint | number | string })
  | (Node<'TemplateData'> & { readonly value: string })
  | (Node<'List' | 'Tuple' | 'Concat'> & { readonly children: readonly Expression[] })
  | (Node<'Dict'> & { readonly pairs: readonly (readonly [Expression, Expression])[] })
  | (Node<'Attribute'> & { readonly target: Expression; readonly name: string })
  | (Node<'Item'> & { readonly target: Expression; readonly key: Expression })
  | (Node<'Slice'> & { readonly target: Expression; readonly bounds: readonly [Expression, Expression, Expression] })
  | (Node<'Not'> & { readonly target: Expression })
  | (Node<'Neg' | 'Pos'> & { readonly target: Expression })
  | (Node<'And' | 'Or'> & Operands)
  | (Node<'Pow'> & Operands)
  | (Node<'Arithmetic'> & Operands & { readonly operator: ArithmeticOperator })
  | (Node<'Compare'> & { readonly first: Expression; readonly rest: readonly Comparison[] })
  | (Node<'InlineIf'> & {
      readonly test: Expression;
      readonly body: Expression;
      readonly otherwise?: Expression | undefined;
    })
  /** What the body of a `set` or `filter` block writes. */
  | (Node<'Capture'> & { readonly body: Body });

export interface Comparison {
  readonly operator: ComparisonOperator;
  readonly operand: Expression;
}

export type Target =
  | Name
  | (Node<'Unpack'> & { readonly children: readonly Target[] })
  | (Node<'NamespaceField'> & { readonly namespace: Name; readonly name: string });

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: readonly { readonly name: string; readonly fallback?: Expression | undefined }[];
  readonly body: Body;
}

interface OtherTemplate {
  readonly template: Expression;
  readonly withContext: boolean | null;
}

export type Body = readonly Statement[];

export type Statement = StatementNode & {
  /** Its own tags as written, such as those of `if`, `else` and `endif`. A preview shows them. */
  readonly tags?: readonly string[];
};

type StatementNode =
  | (Node<'Output'> & { readonly children: readonly Expression[] })
  | (Node<'If'> & { readonly branches: readonly { test: Expression; body: Body }[]; readonly otherwise: Body })
  | (Node<'For'> & {
      readonly target: Target;
      readonly source: Expression;
      readonly test: Expression | undefined;
      readonly recursive: boolean;
      readonly body: Body;
      readonly otherwise: Body;
    })
  | Node<'Break' | 'Continue'>
  | (Node<'Do'> & { readonly value: Expression })
  | (Node<'Set'> & { readonly target: Target; readonly value: Expression })
  | (Node<'With'> & { readonly bindings: readonly (readonly [Target, Expression])[]; readonly body: Body })
  | (Node<'Macro'> & MacroDefinition)
  | (Node<'CallBlock'> & { readonly call: Call; readonly caller: MacroDefinition })
  | (Node<'Block'> & {
      readonly name: string;
      readonly scoped: boolean;
      readonly required: boolean;
      readonly body: Body;
    })
  | (Node<'Extends'> & { readonly template: Expression })
  | (Node<'Include'> & OtherTemplate & { readonly ignoreMissing: boolean })
  | (Node<'Import'> & OtherTemplate & { readonly target: Expression })
  | (Node<'FromImport'> & OtherTemplate & { readonly names: readonly { name: string; alias: string }[] });

export type ExpressionOf<Typename> = Expression & { readonly typename: Typename };
export type StatementOf<Typename> = Statement & { readonly typename: Typename };
