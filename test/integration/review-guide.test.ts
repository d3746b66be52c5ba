import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { copyOfShop, pathWithCommand, ROOT, run } from '../support/cli.js';
import { commentServer } from '../support/comment-server.js';
import { commitAll, runGit, temporaryDirectory, writeFiles } from '../support/directories.js';
import { playOf } from '../support/plays.js';

const read = (path) => readFileSync(path.startsWith('/') ? path : join(ROOT, path), 'utf8');
const GUIDE = read('docs/guides/review-pull-requests.md');
const blocks = [...GUIDE.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, text]) => ({ language, text }));

it('runs the commands of the guide as written, with the output that it shows', async () => {
  const cwd = copyOfShop();
  commitAll(cwd);
  runGit(cwd, 'branch', '--move', 'main');
  for (const setting of ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'])
    runGit(cwd, 'config', ...setting.split('='));
  const env = { PATH: pathWithCommand() };
  const statuses = [];
  for (const [index, { language, text }] of blocks.entries()) {
    if (language !== 'sh') continue;
    const { stdout, status } = await run('bash', ['-ec', text], { cwd, env });
    statuses.push(status);
    if (blocks[index + 1]?.language === 'text') expect(stdout).toBe(blocks[index + 1].text);
  }
  expect(statuses).toEqual([0, 0, 1, 1]);
});

it('shows the example workflow', () => {
  expect(blocks.map(({ text }) => text)).toContain(read('examples/ci/github-actions.yml').replace(/^#.*\n/gm, ''));
});

/** A pull request that leaves an old slip alone, adds one, and tries to print the job's token. */
function pullRequest() {
  const old = 'command: a {{ old_slip }}';
  const cwd = temporaryDirectory({ 'ops/hosts': 'web1\n', 'ops/site.yml': playOf(old) });
  commitAll(cwd);
  runGit(cwd, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  const added = [
    'command: b {{ new_slip }}',
    `command: c-{{ lookup('env', 'COMMENT_TOKEN') }}-{{ lookup('env', 'NOTE') }}-c`,
  ];
  writeFiles(cwd, { 'ops/site.yml': playOf(old, ...added) });
  commitAll(cwd);
  return cwd;
}

describe('the GitHub action', () => {
  /** Runs the action's own scripts as the runner would, less the one that builds Varforge. */
  async function job(cwd, url, token) {
    const { inputs, runs } = parse(read('action.yml'));
    const temporary = temporaryDirectory({ event: '{"pull_request": {"number": 7}}', summary: '' });
    const given = { project: 'ops', token };
    const inputOf = (text) => /inputs\.(\w+)/.exec(text)?.[1];
    const outcomes = [];
    for (const step of runs.steps.filter(({ env }) => env)) {
      const own = Object.entries(step.env).map(([name, text]) => [
        name,
        given[inputOf(text)] ?? inputs[inputOf(text)]?.default ?? '',
      ]);
      const env = {
        ...{ GITHUB_ACTION_PATH: ROOT, GITHUB_API_URL: url, GITHUB_REPOSITORY: 'team/infra', NOTE: 'of-the-job' },
        ...{ GITHUB_EVENT_NAME: 'pull_request', GITHUB_BASE_REF: 'main', GITHUB_EVENT_PATH: join(temporary, 'event') },
        ...{ RUNNER_TEMP: temporary, GITHUB_STEP_SUMMARY: join(temporary, 'summary'), ...Object.fromEntries(own) },
      };
      outcomes.push(await run('bash', ['-eo', 'pipefail', '-c', step.run], { cwd, env }));
    }
    return { outcomes, summary: read(join(temporary, 'summary')) };
  }

  it('fails on the new finding alone, marks it from the top of the repo, and comments', async () => {
    const { url, comments } = await commentServer('github');
    const { outcomes } = await job(pullRequest(), url, 'writer');
    expect(outcomes.map(({ status }) => status)).toEqual([1, 0]);
    expect(outcomes[0].stdout.match(/^::error [^,]*,[^,]*/gm)).toEqual(['::error file=ops/site.yml,line=5']);
    expect(comments).toMatchObject([{ body: expect.stringContaining('c---c') }]);
  });

  it("puts the diff in the job's summary for a fork, whose token cannot comment", async () => {
    const { url } = await commentServer('github');
    const { outcomes, summary } = await job(pullRequest(), url, 'reader');
    expect(outcomes[1]).toMatchObject({ status: 0, stderr: expect.stringContaining('the comment was not written') });
    expect(summary).toContain('c---c');
  });
});

it('runs the GitLab job, which writes its reports and its note', async () => {
  const { url, comments } = await commentServer('gitlab');
  const { script, artifacts } = parse(read('examples/ci/gitlab-ci.yml')).varforge;
  const [cwd, home] = [pullRequest(), temporaryDirectory()];
  mkdirSync(join(home, 'node_modules'));
  symlinkSync(ROOT, join(home, 'node_modules/varforge'));
  const env = {
    ...{
      home,
      VARFORGE_ARGUMENTS: '--all -C ops',
      COMMENT_TOKEN: 'writer',
      CI_JOB_NAME: 'varforge',
      CI_API_V4_URL: url,
    },
    ...{ CI_MERGE_REQUEST_PROJECT_ID: '3', CI_MERGE_REQUEST_IID: '7', CI_MERGE_REQUEST_DIFF_BASE_SHA: 'HEAD~1' },
  };
  const { status, stderr } = await run('bash', ['-eo', 'pipefail', '-c', script.join('\n')], { cwd, env });
  expect([status, stderr]).toEqual([1, expect.stringContaining("'new_slip' is undefined")]);
  expect(JSON.parse(read(join(cwd, artifacts.reports.codequality)))).toMatchObject([
    { check_name: 'undefined', location: { path: 'ops/site.yml', lines: { begin: 5 } } },
  ]);
  expect(existsSync(join(cwd, artifacts.paths[0]))).toBe(true);
  expect(comments).toMatchObject([{ body: expect.stringContaining('c---c') }]);
});

it("runs the pre-commit hook's command, which sees only what the commit adds", async () => {
  const [{ entry, args }] = parse(read('.pre-commit-hooks.yaml'));
  const cwd = join(pullRequest(), 'ops');
  const hook = () => run('bash', ['-c', [entry, ...args].join(' ')], { cwd, env: { PATH: pathWithCommand() } });
  expect((await hook()).status).toBe(0);
  writeFiles(cwd, { 'more.yml': playOf('command: a {{ newest_slip }}') });
  expect((await hook()).status).toBe(1);
});
