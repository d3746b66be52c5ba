import { execFile, execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import { buildProgram } from './program/build-program.js';
import { thirdPartyNotices } from './third-party-notices.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const FUNCTIONS = ['compile', 'http', 'refresh'];
const WARM_UP = join(ROOT, 'dist/warm-up.js');

const common = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  minify: true,
  // The AWS SDK's ES modules can be tree-shaken, which makes them a third smaller and faster to load.
  mainFields: ['module', 'main'],
  alias: {
    // Its build for Node reads process.env for every token, to see whether it should print it, and cannot be tree-shaken.
    yaml: './node_modules/yaml/browser/index.js',
    // Its build for Node sets up diagnostics channels, to which nothing here listens.
    'lru-cache': './node_modules/lru-cache/dist/esm/browser/index.min.js',
    'entities/decode': './infra/lazy-entities.cjs',
  },
  logLevel: 'warning',
  metafile: true,
} satisfies BuildOptions;

/** The library stays ES modules, which a user's own bundler can read. */
async function buildLibrary(): Promise<Metafile> {
  // CommonJS dependencies, such as nunjucks' parser, require Node's built-in modules.
  const js =
    "import{createRequire as createBundleRequire}from'node:module';const require=createBundleRequire(import.meta.url);";
  const output = { outdir: 'dist', splitting: true, chunkNames: 'chunks/[name]-[hash]', banner: { js } };
  return (await build({ ...common, ...output, entryPoints: ['lib/index.ts'] })).metafile;
}

async function buildCommand(): Promise<Metafile> {
  const metafile = await buildProgram('lib/cli/main.ts', 'dist/cli', common);
  await buildLauncher(
    'dist/cli.js',
    '#!/usr/bin/env node',
    "new Program(new URL('cli/', import.meta.url)).load(MAIN);",
  );
  await warmUp('dist/cli', 'plan', '-C', 'examples/shop', 'site.yml', '--facts', 'facts.yml');
  return metafile;
}

async function buildFunction(name: string): Promise<Metafile> {
  const alias = { ...common.alias, '@aws-sdk/credential-provider-node': './infra/lambda-credentials.ts' };
  const folder = `dist/functions/${name}`;
  const metafile = await buildProgram(`functions/${name}.ts`, folder, { ...common, alias });
  const start = `export const { handler } = new Program(new URL('${name}/', import.meta.url)).load(MAIN);`;
  await buildLauncher(`${folder}.mjs`, '', start);
  await warmUp(folder);
  return metafile;
}

async function buildLauncher(outfile: string, firstLine: string, start: string): Promise<void> {
  const contents = `${firstLine}\nimport { MAIN, Program } from './infra/program/program.ts';\n${start}`;
  await build({ ...common, stdin: { contents, resolveDir: ROOT }, outfile });
}

/** It gets no environment, so that it reaches no account and has V8's default flags. */
async function warmUp(...args: string[]): Promise<void> {
  await promisify(execFile)(process.execPath, [WARM_UP, ...args], { cwd: ROOT, env: {} });
}

function buildDeclarations(): void {
  // Under `npm install --global`, npx does not find the project's own tsc.
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'infra/tsconfig.types.json'], {
    cwd: ROOT,
    stdio: 'inherit',
  });
}

rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
await build({ ...common, entryPoints: ['infra/program/warm-up.ts'], outfile: WARM_UP });
// Each bundle is tried, so that one run shows the errors of all.
const outcomes = await Promise.allSettled([buildLibrary(), buildCommand(), ...FUNCTIONS.map(buildFunction)]);
rmSync(WARM_UP);
const metafiles = outcomes.map((outcome) => {
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
});
// The tarball and each function's package take this one file.
writeFileSync(join(ROOT, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(ROOT, metafiles));
buildDeclarations();
