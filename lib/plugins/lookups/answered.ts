import { posix } from 'node:path';
import type { AnswerableNeed } from '../../diagnostics/unknown.js';
import { Dict } from '../../python/dict.js';
import { rest, restKeywords } from '../../python/parameters.js';
import { isTruthy } from '../../python/protocols.js';
import { splitlines } from '../../python/strings.js';
import { toRepr, toText } from '../../python/text.js';
import type { Keywords, Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { type AnsiblePlugin, defineLookup } from '../define.js';
import { candidatePaths } from '../search-path.js';
import { runsSecretStore } from './secret-stores.js';

const params = { terms: rest(), options: restKeywords() };

/** `pipe:git rev-parse HEAD` for one text term; with more, the arguments as Python would write them. */
function keyOf(name: string, terms: readonly Value[], options: Keywords): string {
  if (terms.length === 1 && typeof terms[0] === 'string' && options.size === 0) return `${name}:${terms[0]}`;
  const named = [...options].map(([option, value]) => `${option}=${toRepr(value)}`).sort();
  return `${name}(${[...terms.map(toRepr), ...named].join(', ')})`;
}

interface Answered extends Pick<AnswerableNeed, 'kind' | 'name'> {
  readonly summary: string;
  /** Whether it is the repo's or a collection's, which a caller who trusts the repo lets run. */
  readonly isPython?: boolean;
  /** Whether the answer to a call with these terms is a secret. */
  isSecret?(terms: readonly Value[]): boolean;
  /** The file that a call with this term makes, if it is not there. */
  makes?(term: string): string;
  /** Whether an answer that is text stands for its lines. */
  splitsLines?(options: Keywords): boolean;
}

function noteMade(context: PluginContext, name: string): void {
  const paths = candidatePaths(context, 'files', name).map((path) => posix.normalize(path));
  if (!paths.some((path) => context.files.kind(path))) context.unopened.noteWrite({ paths: paths.slice(-1) });
}

/** A lookup that only the caller can answer. A list is taken as all its results, and anything else as the only one. */
export function answeredLookup({
  kind,
  name,
  summary,
  isPython,
  isSecret,
  makes,
  splitsLines,
}: Answered): AnsiblePlugin {
  return defineLookup({
    name,
    summary,
    params,
    run({ terms, options }, context: PluginContext): Value[] {
      const need = (): AnswerableNeed => ({
        kind,
        name,
        key: keyOf(name, terms, options),
        args: terms,
        options: new Dict(options),
        secret: isSecret?.(terms) || undefined,
      });
      if (makes) for (const term of terms) noteMade(context, makes(toText(term)));
      const call = { kind: 'lookup', name, args: terms, keywords: options } as const;
      const answer = isPython ? context.callPython(call, need) : context.answer(need());
      context.markData();
      if (isSecret?.(terms)) context.markSecret();
      if (typeof answer === 'string' && splitsLines?.(options)) return splitlines(answer);
      return Array.isArray(answer) ? answer : [answer];
    },
  });
}

export const SIDE_EFFECT_LOOKUPS: readonly AnsiblePlugin[] = [
  {
    name: 'pipe',
    summary: "Deferred, since it runs a command; the answer is the command's output.",
    isSecret: runsSecretStore,
  },
  {
    name: 'lines',
    summary: 'Deferred, since it runs a command; an answer that is text is split into lines.',
    isSecret: runsSecretStore,
    splitsLines: () => true,
  },
  {
    name: 'url',
    summary:
      'Deferred, since it calls the network; an answer that is text is split into lines unless `split_lines` is false.',
    splitsLines: (options: Keywords) => isTruthy(options.get('split_lines') ?? true),
  },
  {
    name: 'password',
    summary: 'Deferred, since it writes a file; the answer counts as a secret.',
    isSecret: () => true,
    makes: (term: string) => term.replace(/ +\w+=.*/s, ''),
  },
].map((lookup) => answeredLookup({ kind: 'lookup', ...lookup }));
