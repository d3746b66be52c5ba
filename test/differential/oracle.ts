// What the generators in this folder share. Run one with `npx tsx test/differential/NAME.ts [--seed N] [--count N]`.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { MersenneTwister19937, Random } from 'random-js';
import { localBackend } from '../../lib/adapters/local-backend.js';
import { execute } from '../../lib/service/execute.js';
import { asOracleAssumes, asRecorded, checksOf } from '../support/cases.js';

export type Files = Readonly<Record<string, string>>;

export function samplesOf<T>(defaultCount: number, generate: (random: Random, index: number) => T): T[] {
  const { seed = 1, count = defaultCount } = parseArgs({
    options: { seed: { type: 'string' }, count: { type: 'string' } },
  }).values;
  const random = new Random(MersenneTwister19937.seed(Number(seed)));
  return Array.from({ length: Number(count) }, (_, index) => generate(random, index));
}

export interface Question {
  readonly files: Files;
  readonly request: { readonly env?: object | undefined };
}

function projectOf({ files, request }: Question): string {
  const digest = createHash('sha256').update(JSON.stringify([files, request]));
  return join(tmpdir(), 'varforge-differential', digest.digest('hex').slice(0, 16));
}

/** ansible-core is slow, so its answers stay in the temporary folder, and it starts once for all with equal settings. */
export function askAnsible(questions: readonly Question[]): void {
  const batches = new Map<string, Question[]>();
  for (const question of questions.filter((each) => !existsSync(`${projectOf(each)}.json`))) {
    const settings = JSON.stringify([question.files['ansible.cfg'], question.request.env]);
    batches.set(settings, [...(batches.get(settings) ?? []), question]);
    for (const [path, text] of Object.entries(question.files)) {
      mkdirSync(dirname(join(projectOf(question), path)), { recursive: true });
      writeFileSync(join(projectOf(question), path), text);
    }
  }
  for (const batch of batches.values()) {
    const input = batch.map((each) => JSON.stringify({ project: projectOf(each), ...each.request })).join('\n');
    const options = { input, maxBuffer: 2 ** 30, stdio: 'pipe', encoding: 'utf8' } as const;
    const answers = execFileSync('test/oracle/oracle', ['--batch'], options).split('\n');
    for (const [index, question] of batch.entries()) writeFileSync(`${projectOf(question)}.json`, answers[index]);
  }
}

/** The text of both responses. */
export async function askBoth(
  files: Files,
  request: object,
): Promise<{ expected: string; actual: string; project: string }> {
  askAnsible([{ files, request }]);
  const project = projectOf({ files, request });
  const actual = await execute(asOracleAssumes(JSON.stringify({ project, ...request })), localBackend({}));
  return { expected: readFileSync(`${project}.json`, 'utf8'), actual: actual.text(), project };
}

function show(title: string, [expected, actual]: readonly (string | undefined)[]): void {
  process.exitCode = 1;
  console.log(`${title}\n  ansible-core ${expected?.slice(0, 400)}\n  varforge     ${actual?.slice(0, 400)}`);
}

const tally = { checks: 0, different: 0 };
process.on('exit', () => tally.checks > 0 && console.log(tally));

/** Compares as a case would, prints where the answers differ, and sets the exit status. */
export async function compareChecks(files: Files, request: object, describe = (key: string) => key): Promise<void> {
  const { project, ...texts } = await askBoth(files, request);
  const [expected, actual] = [texts.expected, texts.actual].map((text) => checksOf(request, JSON.parse(text)));
  const found = asRecorded(actual, expected);
  const keys =
    expected.request || found.request ? ['request'] : new Set([...Object.keys(expected), ...Object.keys(found)]);
  const before = tally.different;
  // The order is news only where all else agrees.
  for (const key of [...keys].sort((one, other) => Number(one.endsWith(' order')) - Number(other.endsWith(' order')))) {
    if (key.endsWith(' order') && tally.different > before) continue;
    tally.checks++;
    if (isDeepStrictEqual(expected[key], found[key])) continue;
    tally.different++;
    show(
      `${project} ${describe(key)}`,
      key === 'request'
        ? [texts.expected, texts.actual]
        : [expected[key], found[key]].map((each) => JSON.stringify(each)),
    );
  }
}

function isRefusal(run: object): boolean {
  return 'isUnsupported' in run;
}

const RERUNS = 3;

/** Whether ansible-core gives `checks` in another run. Of two hosts that do the same, it is chance which finishes first. */
function isAmongItsAnswers({ files, request }: Question, checks: object): boolean {
  const path = `${projectOf({ files, request })}.json`;
  const first = readFileSync(path);
  try {
    return Array.from({ length: RERUNS }).some(() => {
      rmSync(path);
      askAnsible([{ files, request }]);
      const again = checksOf(request, JSON.parse(readFileSync(path, 'utf8')));
      return isDeepStrictEqual(again, asRecorded(checks, again));
    });
  } finally {
    writeFileSync(path, first);
  }
}

/**
 * For playbooks, in which one difference brings others: prints the first, and counts the playbooks of each kind.
 * @param runsOf The course that each takes in a live run, which is compared where their plans agree.
 */
export async function compareAll<T extends Question>(
  questions: readonly T[],
  runsOf?: (question: T, project: string, expected: string) => Promise<readonly [object, object]>,
): Promise<void> {
  askAnsible(questions);
  const counts = {
    same: 0,
    'both refuse': 0,
    'ansible-core crashes': 0,
    'ansible-core varies': 0,
    'varforge cannot know': 0,
    different: 0,
  };
  for (const question of questions) {
    const { files, request } = question;
    const { project, ...texts } = await askBoth(files, request);
    const [expected, actual] = [texts.expected, texts.actual].map((text) => checksOf(request, JSON.parse(text)));
    const found = asRecorded(actual, expected);
    const differing = [...new Set([...Object.keys(expected), ...Object.keys(found)])].filter(
      (key) => !isDeepStrictEqual(expected[key], found[key]),
    );
    // A payload that is deferred, and an error or warning of `unsupported`, say that Varforge does not know.
    const isAdmitted = /"status":"deferred"|"code":"unsupported"/.test(texts.actual);
    const key =
      differing.find((each) => each === 'request') ??
      differing.find((each) => !each.endsWith(' order')) ??
      differing[0];
    if (expected.request?.error === 'oracle') counts['ansible-core crashes']++;
    else if (expected.request && found.request && !isAdmitted) counts['both refuse']++;
    else if (key === undefined) {
      const runs = await runsOf?.(question, project, texts.expected);
      const isSame = !runs || isDeepStrictEqual(...runs);
      counts[isSame ? 'same' : isRefusal(runs[1]) ? 'varforge cannot know' : 'different']++;
      if (!isSame && !isRefusal(runs[1]))
        show(
          `${project} run`,
          runs.map((each) => JSON.stringify(each)),
        );
    } else if (!isAdmitted && isAmongItsAnswers({ files, request }, actual)) counts['ansible-core varies']++;
    else {
      counts[isAdmitted ? 'varforge cannot know' : 'different']++;
      if (!isAdmitted)
        show(
          `${project} ${key}`,
          key === 'request'
            ? [texts.expected, texts.actual]
            : [expected[key], found[key]].map((each) => JSON.stringify(each)),
        );
    }
  }
  console.log(counts);
}
