import type { AnsiblePlugin } from '../lib/plugins/define.js';
import { compareText } from '../lib/python/code-points.js';
import type { Parameter } from '../lib/python/parameters.js';
import { toRepr } from '../lib/python/text.js';

const INTRODUCTION = `# Plugins

<!-- Generated from the plugins' declarations by \`npm run reference\`. -->

The [filters](#filters), [tests](#tests), [lookups](#lookups) and [global functions](#global-functions) that Varforge
evaluates itself. Parameters have Jinja's and Ansible's names. The first parameter of a filter or test is its input,
so \`center(value, width=80)\` is written \`title | center(40)\`. A plugin of a collection needs the collection's name
in front, unless it has a short name under "Also".

## Plugins that only the caller can answer

These make a value \`deferred\`. Each need has a \`key\`, and the request's \`answers\` supplies the value under that key.

| What | Kind of need | Call | Key |
| --- | --- | --- | --- |
| A lookup with side effects | \`lookup\` | \`lookup('pipe', 'git describe')\` | \`pipe:git describe\` |
| The same, with options or several terms | \`lookup\` | \`lookup('dig', 'example.com', qtype='MX')\` | \`dig('example.com', qtype='MX')\` |
| Python in the project or in a collection | \`plugin\` | \`'web1' \\| shout(times=2)\` | \`shout('web1', times=2)\` |

For a lookup, an answer that is a list holds all its results, and any other answer is its only result. Answers are
never evaluated as templates. Those of \`password\` and of secret stores such as \`hashi_vault\` count as secrets.

A short name that exists nowhere is an error. A lookup of a file outside the project is deferred, unless you pass
[\`--trust\`](installation.md).`;

const HEADINGS: Readonly<Record<AnsiblePlugin['kind'], string>> = {
  filter: 'Filters',
  test: 'Tests',
  lookup: 'Lookups',
  global: 'Global functions',
};

function parameterText([name, { collects, fallback }]: [string, Parameter<unknown>]): string {
  if (collects) return `${collects === 'rest' ? '*' : '**'}${name}`;
  if (!fallback) return name;
  return `${name}=${fallback.shown === undefined ? '…' : toRepr(fallback.shown)}`;
}

function row({ name, params, aliases, summary }: AnsiblePlugin): string {
  const signature = `${name}(${Object.entries(params).map(parameterText).join(', ')})`;
  const cells = [`\`${signature}\``, aliases.map((alias) => `\`${alias}\``).join(', '), summary];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

function tables(plugins: readonly AnsiblePlugin[]): string[] {
  const collections = [...new Set(plugins.map(({ collection = '' }) => collection))].sort();
  return collections.flatMap((wanted) => {
    const members = plugins.filter(({ collection = '' }) => collection === wanted);
    const rows = members.sort((left, right) => compareText(left.name, right.name)).map(row);
    const table = ['| Signature | Also | Summary |', '| --- | --- | --- |', ...rows].join('\n');
    return wanted ? [`### ${wanted}`, table] : [table];
  });
}

/** The text of docs/plugins.md. */
export function referencePage(plugins: readonly AnsiblePlugin[]): string {
  const sections = Object.entries(HEADINGS).flatMap(([kind, heading]) => [
    `## ${heading}`,
    ...tables(plugins.filter((plugin) => plugin.kind === kind)),
  ]);
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`;
}
