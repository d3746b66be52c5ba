import { rm, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';

/** Each chunk becomes one function, which `Program` calls. Node 20 can cache the code of a script, but not of a module. */
const AS_SCRIPT = {
  format: 'cjs',
  banner: { js: '(function(module,require,importMetaUrl){"use strict";' },
  footer: { js: '})' },
  define: { 'import.meta.url': 'importMetaUrl' },
  supported: { 'dynamic-import': false },
} satisfies BuildOptions;

const LEAVE_LAZY_CHUNKS: Plugin = {
  name: 'leave-lazy-chunks',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\// }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : undefined));
  },
};

/** `main.js` and all that it imports at once. */
function eagerChunks({ outputs }: Metafile): Set<string> {
  const eager = new Set(Object.keys(outputs).filter((path) => basename(path) === 'main.js'));
  for (const chunk of eager) {
    for (const { path, kind, external } of outputs[chunk]?.imports ?? []) {
      if (kind === 'import-statement' && !external) eager.add(path);
    }
  }
  return eager;
}

/**
 * Writes `main.js`, and a chunk for what lies behind each `import()`.
 *
 * The code is first split into ES modules, which is where esbuild shakes out what is unused. Those that every start
 * needs are then joined again, since a call from one script into another goes through a getter.
 */
export async function buildProgram(
  entry: string,
  folder: string,
  options: BuildOptions & { absWorkingDir: string },
): Promise<Metafile> {
  const split = resolve(options.absWorkingDir, folder, 'split');
  const { metafile } = await build({
    ...options,
    entryPoints: { main: entry },
    outdir: split,
    splitting: true,
    metafile: true,
  });
  // Under `"type": "module"`, esbuild would take all of a chunk's exports for its default one.
  await writeFile(join(split, 'package.json'), '{}');
  const eager = eagerChunks(metafile);
  const lazy = Object.keys(metafile.outputs).filter((path) => !eager.has(path));
  const names = Array.from(eager, (path) => JSON.stringify(`./${basename(path)}`)).slice(1);
  const contents = [
    "export * from './main.js';",
    ...names.map((name, index) => `import * as chunk${index} from ${name};`),
    `export const joinedChunks = { ${names.map((name, index) => `${name}: chunk${index}`)} };`,
  ].join('\n');
  const script = { ...options, ...AS_SCRIPT };
  await Promise.all([
    build({
      ...script,
      stdin: { contents, resolveDir: split },
      outfile: join(folder, 'main.js'),
      plugins: [LEAVE_LAZY_CHUNKS],
    }),
    build({ ...script, entryPoints: lazy, outdir: folder, bundle: false, alias: {} }),
  ]);
  await rm(split, { recursive: true });
  return metafile;
}
