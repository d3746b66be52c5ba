// Compares the template language with ansible-core's: expressions, statements, whitespace, files and mutation.
import { compareSamples } from './compare.js';
import { generate, PROJECT } from './template-samples.js';

await compareSamples(PROJECT, generate);
