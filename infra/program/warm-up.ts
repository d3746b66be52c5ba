// `warm-up.js FOLDER [ARGUMENTS]` runs a program, and saves the code that V8 compiled for it.
// With arguments it is the command. Without, it is a function, whose chunks are only loaded.
import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import v8 from 'node:v8';
import { MAIN, Program } from './program.js';

/** What a function's first request is likely to load. The EC2 client's cache alone would be 3 MB. */
const USUAL_CHUNK = /^(?:bucket|projects|vault-parameters|dynamo-\w+|runs)-/;

const [folder] = process.argv.splice(2, 1);
const program = new Program(pathToFileURL(`${folder}/`));
const isCommand = process.argv.length > 2;

// A cache fits only the flags that it was saved under, and the command changes them after it has loaded.
v8.setFlagsFromString = (): void => undefined;
process.on('exit', () => program.saveCaches());
program.load(MAIN);
if (!isCommand) {
  for (const name of readdirSync(folder as string)) if (USUAL_CHUNK.test(name)) program.load(`./${name}`);
}
