import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import { thirdPartyNotices } from './third-party-notices.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const FUNCTIONS = ['compile', 'http', 'refresh'];

const common = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  minify: true,
  // The AWS SDK's ES modules can be tree-shaken, which makes them a third smaller and faster to load.
  mainFields: ['module', 'main'],
  // Its build for Node reads process.env for every token, to see whether it should print it, and cannot be tree-shaken.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  // CommonJS dependencies, such as nunjucks' parser, require Node's built-in modules.
  banner: {
    js: "import{createRequire as createBundleRequire}from'node:module';const require=createBundleRequire(import.meta.url);",
  },
  logLevel: 'warning',
  metafile: true,
} satisfies BuildOptions;

/** The command and the library share chunks, and load the AWS SDK only when a request needs it. */
async function buildPackage(): Promise<Metafile> {
  const entryPoints = { cli: 'lib/cli/main.ts', index: 'lib/index.ts' };
  const chunkNames = 'chunks/[name]-[hash]';
  return (await build({ ...common, entryPoints, outdir: 'dist', splitting: true, chunkNames })).metafile;
}

/** esbuild shakes nothing out of what it inlines behind an `import()`. So the code is split first, and then joined. */
async function buildFunction(name: string): Promise<Metafile> {
  const outdir = join(ROOT, 'dist/split', name);
  const alias = { ...common.alias, '@aws-sdk/credential-provider-node': './infra/lambda-credentials.ts' };
  const entryPoints = [`functions/${name}.ts`];
  const { metafile } = await build({ ...common, entryPoints, outdir, splitting: true, banner: {}, alias });
  await build({ ...common, entryPoints: [join(outdir, `${name}.js`)], outfile: `dist/functions/${name}.mjs` });
  return metafile;
}

function buildDeclarations(): void {
  // Under `npm install --global`, npx does not find the project's own tsc.
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'infra/tsconfig.types.json'], {
    cwd: ROOT,
    stdio: 'inherit',
  });
}

rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
// esbuild prints its own errors. Each bundle is still tried, so that one run shows them all.
const outcomes = await Promise.allSettled([buildPackage(), ...FUNCTIONS.map(buildFunction)]);
rmSync(join(ROOT, 'dist/split'), { recursive: true, force: true });
const metafiles = outcomes.map((outcome) => (outcome.status === 'fulfilled' ? outcome.value : process.exit(1)));
// The tarball and each function's package take this one file.
writeFileSync(join(ROOT, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(ROOT, metafiles));
buildDeclarations();
