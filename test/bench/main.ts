// `npm run bench -- [NAME...]` measures Varforge and ansible-core side by side, and prints the table of docs/performance.md.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { benchmarks } from './benchmarks.js';
import { row } from './table.js';

const { values: checkouts, positionals } = parseArgs({
  options: { kubespray: { type: 'string' }, princeton: { type: 'string' } },
  allowPositionals: true,
});
const all = benchmarks(checkouts);
const unknown = positionals.find((name) => !Object.hasOwn(all, name));
if (unknown) {
  const hint = '`kubespray` needs --kubespray CHECKOUT, and `check` needs --princeton CHECKOUT.';
  console.error(`There is no benchmark '${unknown}'. Choose from: ${Object.keys(all).join(', ')}.\n${hint}`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
row('Work', 'Varforge', 'Beside', 'Ratio');
row('---', '---', '---', '---');
for (const name of positionals.length > 0 ? positionals : Object.keys(all)) await all[name]();
