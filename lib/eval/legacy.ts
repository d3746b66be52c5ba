import type { TemplateText } from '../formats/source-values.js';
import type { PluginContext } from '../plugins/context.js';
import { ActionLineText } from '../project/playbook/action.js';
import { Undefined } from '../python/values.js';

const REFERENCE = String.raw`\$\{(?<path>[A-Za-z_]\w*(?:\.\w+|\[\d+\])*)\}|\$(?<name>[A-Za-z_]\w*)`;
const CALL = String.raw`\$(?<call>FILE|PIPE)\((?<argument>[^)]*)\)`;
const JINJA = String.raw`\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}`;
const QUOTED = `'[^']*'|"[^"]*"`;

const IN_TEXT = new RegExp(`${JINJA}|(?<brace>\\{?)(?:${CALL}|${REFERENCE})`, 'gs');
const IN_CONDITION = new RegExp(`(?<quoted>${QUOTED})|${CALL}|${REFERENCE}`, 'gs');
const REFERENCES = new RegExp(`(${REFERENCE.replace(/\?<\w+>/g, '?:')})`);

type Parts = Partial<Record<'path' | 'name' | 'call' | 'argument' | 'brace' | 'quoted', string>>;

/** Jinja for any text. It uses no backslash, whose meaning differs between templates and conditions. */
function literal(text: string): string {
  return text
    .split("'")
    .map((part) => `'${part}'`)
    .join(` ~ "'" ~ `);
}

/** Members are read as items, so that a key named `items` or `keys` is no method. */
function pathExpression(path: string, context: PluginContext): string | undefined {
  const expression = path.replace(/\.(\w+)/g, (_, key: string) => (/^\d+$/.test(key) ? `[${key}]` : `['${key}']`));
  const isKnown = context.variable(/^\w+/.exec(path)?.[0] ?? '') !== undefined;
  return isKnown &&
    ((expression === path && !path.includes('[')) || !(context.evaluateExpression(expression) instanceof Undefined))
    ? expression
    : undefined;
}

/** One expression for text with references in it. */
function joinedExpression(text: string, context: PluginContext): string {
  const parts = text.split(REFERENCES).map((part, index) => {
    return (index % 2 === 1 && pathExpression(part.replace(/[${}]/g, ''), context)) || literal(part);
  });
  return `(${parts.join(' ~ ')})`;
}

/** `undefined` where the reference names nothing, and stays as written. */
function expressionOf({ path, name, call, argument = '' }: Parts, context: PluginContext): string | undefined {
  if (call) return `lookup('${call.toLowerCase()}', ${joinedExpression(argument, context)})`;
  const reference = path ?? name;
  return reference === undefined ? undefined : pathExpression(reference, context);
}

function replaceReferences(text: string, pattern: RegExp, replace: (parts: Parts) => string | undefined): string {
  return text.replace(pattern, (written: string, ...rest: unknown[]) => replace(rest.at(-1) as Parts) ?? written);
}

/** Writes `$name`, `${a.b}`, `$FILE(path)` and `$PIPE(command)` as Jinja. */
export function translateLegacy(template: TemplateText, context: PluginContext): string {
  return replaceReferences(template.text, IN_TEXT, (parts) => {
    const expression = expressionOf(parts, context);
    if (expression === undefined) return undefined;
    const joinsList = template instanceof ActionLineText && Array.isArray(context.evaluateExpression(expression));
    return `${parts.brace ? "{{ '{' }}" : ''}{{ ${expression}${joinsList ? " | join(',')" : ''} }}`;
  });
}

/** The same for a condition, where a reference outside quotes keeps its type. */
export function translateLegacyCondition(text: string, context: PluginContext): string {
  return replaceReferences(text, IN_CONDITION, (parts) => {
    if (parts.quoted === undefined) return expressionOf(parts, context);
    return REFERENCES.test(parts.quoted) ? joinedExpression(parts.quoted.slice(1, -1), context) : undefined;
  });
}
