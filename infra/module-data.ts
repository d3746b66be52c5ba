// `npm run modules` writes what `check` knows of ansible.builtin, from the ansible-core on PATH. It keeps names only.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { optionsIn, returnKeysIn } from '../lib/analysis/check/modules/description.js';
import type { Dict } from '../lib/python/dict.js';
import { fromPlain } from '../lib/python/plain.js';

const OUTPUT = new URL('../lib/analysis/check/modules/builtin-data.ts', import.meta.url);

type Routes = Record<string, { redirect?: string }>;

function ansibleDoc(...args: string[]): string {
  return execFileSync('ansible-doc', args, { encoding: 'utf8', input: '', maxBuffer: Number.POSITIVE_INFINITY });
}

function modules(): [string, unknown][] {
  const names = Object.keys(JSON.parse(ansibleDoc('--json', '--list', 'ansible.builtin'))).sort();
  const pages = JSON.parse(ansibleDoc('--json', ...names));
  return names.map((name) => [
    name.replace('ansible.builtin.', ''),
    { options: optionsIn(fromPlain(pages[name].doc) as Dict), returns: returnKeysIn(fromPlain(pages[name].return)) },
  ]);
}

/** ansible-doc follows a redirect but lists none, so their names come from ansible-core's table of them. */
function redirects(packageFolder: string): [string, unknown][] {
  const table = readFileSync(join(packageFolder, 'config/ansible_builtin_runtime.yml'), 'utf8');
  const routing: { modules: Routes; action: Routes } = parse(table, { uniqueKeys: false }).plugin_routing;
  const byCollection = new Map<string, string[]>();
  for (const [name, { redirect }] of Object.entries({ ...routing.action, ...routing.modules })) {
    const [, collection, there] = /^(\w+\.\w+)\.(.+)$/.exec(redirect ?? '') ?? [];
    if (collection)
      byCollection.set(collection, [
        ...(byCollection.get(collection) ?? []),
        there === name ? name : `${name}=${there}`,
      ]);
  }
  return Array.from(byCollection, ([collection, names]) => [collection, names.sort().join(' ')]);
}

function oneEachLine(entries: readonly [string, unknown][]): string {
  return `{\n${entries.map(([name, value]) => `${JSON.stringify(name)}:${JSON.stringify(value)}`).join(',\n')}\n}`;
}

const about = ansibleDoc('--version');
const [version, packageFolder = ''] = [/core ([\d.]+)/, /python module location = (.+)/].map(
  (each) => each.exec(about)?.[1],
);
const json = `{"modules":${oneEachLine(modules())},"redirects":${oneEachLine(redirects(packageFolder))}}`;
writeFileSync(
  OUTPUT,
  `// Written by \`npm run modules\` from ansible-core ${version}. It is text, which costs nothing until it is parsed.
export const BUILTIN_DATA: string = \`${json.replace(/[\\`$]/g, '\\$&')}\`;
`,
);
