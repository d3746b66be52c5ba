// The mutation test at volume: npx tsx test/real/mutate.ts test/real/kubespray CHECKOUT [EDITS] [ADDED_LINES] [SEED]
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { MersenneTwister19937, Random } from 'random-js';
import { directoryFiles } from '../../lib/adapters/files/directory-files.js';
import { filesUnder } from '../../lib/project/estate/walk.js';
import { addLine, blindDiff, effectOf, fullPlan, isNoticed, mutate } from '../differential/mutations.js';

const [folder, checkout, edits = '100', addedLines = '20', seed = '0'] = process.argv.slice(2);

function contentsOf(directory: string) {
  const files = directoryFiles(directory);
  return filesUnder(files, files.root).map((path) => [posix.relative(files.root, path), files.read(path)]);
}

const files = Object.fromEntries([checkout, join(folder, 'overlay')].flatMap(contentsOf));
const subject = { files, request: JSON.parse(readFileSync(join(folder, 'plan.json'), 'utf8')) };
const random = new Random(MersenneTwister19937.seed(Number(seed)));
const plan = await fullPlan(subject);
if (plan.error) throw new Error(plan.error.message);

// Most of a large repo is reached by no one playbook, so edits go to the roles that run and to the inventory.
const running = plan.payloads.filter(({ status }) => status !== 'skipped');
const roles = new Set<string>(running.map(({ source }) => source.replace(/(?:tasks|handlers)\/.*|:\d+$/, '')));
const isOfRole = (path: string) =>
  [...roles].some(
    (role) =>
      path === role ||
      (path.startsWith(role) && /^(?:tasks|handlers|templates|defaults|vars|meta)\//.test(path.slice(role.length))),
  );
const paths = Object.keys(files).filter(
  (path) => isOfRole(path) || path.startsWith(posix.dirname(subject.request.inventory[0])),
);
const rendered = new Set(
  running.flatMap(({ content, args }) => (content === undefined ? [] : posix.basename(args.src))),
);
const templates = paths.filter((path) => rendered.has(posix.basename(path)));

const count = { edits: 0, changedThePlan: 0, missed: 0, addedLines: 0, shown: 0, slipsFound: 0 };
const effect = effectOf(plan);
for (; count.edits < Number(edits); count.edits++) {
  if (count.edits % 5 === 0) console.error(JSON.stringify(count));
  const mutation = mutate(subject, paths, random);
  if (effectOf(await fullPlan(subject, mutation.edits)) === effect) continue;
  count.changedThePlan++;
  if (isNoticed(await blindDiff(subject, mutation.edits))) continue;
  count.missed++;
  console.log(`missed: ${mutation.label}`, count);
}
while (count.addedLines < Number(addedLines)) {
  const outcome = await addLine(subject, random.pick(templates), random);
  if (!outcome) continue;
  count.addedLines++;
  count.shown += Number(outcome.isShown);
  count.slipsFound += Number(outcome.isFound);
  if (!outcome.isShown || !outcome.isFound) console.log(outcome);
}
console.log(count);
process.exitCode = count.missed > 0 ? 1 : 0;
