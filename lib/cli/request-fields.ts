import { randomUUID } from 'node:crypto';
import { VarforgeError } from '../diagnostics/errors.js';
import { parseKeyValues } from '../formats/key-value.js';
import { inheritedEnvironment } from './inherited-environment.js';
import { inventoryFields } from './inventory-files.js';
import { pathInProject, readNamedData, readNamedFacts, readNamedFile } from './named-files.js';
import type { CompileOptions } from './options.js';
import { vaultPasswords } from './vault-passwords.js';

/** Each `-e` becomes a file, so that later ones win whatever their form. */
function extraVarsFile(given: string, project: string): { name: string; text: string } {
  if (given.startsWith('@')) return { name: given.slice(1), text: readNamedFile(given.slice(1), project) };
  if (/^\s*[[{]/.test(given)) return { name: '--extra-vars', text: given };
  const pairs = parseKeyValues(given, { freeForm: false });
  if (pairs.has('_raw_params')) {
    const hint = "Quote a value with spaces twice, as -e \"name='a b'\", and start a file's name with @.";
    throw new VarforgeError('bad-request', '--extra-vars has a word that is not key=value', { hint });
  }
  return { name: '--extra-vars', text: JSON.stringify(Object.fromEntries(pairs)) };
}

/** `@file` holds a host or pattern on each line. */
function hostPattern({ limit, project }: CompileOptions): string | undefined {
  return limit?.replace(/(?<=^|,)@([^,]+)/g, (_, name: string) => {
    const patterns = readNamedFile(name, project).match(/\S+/g);
    if (!patterns) throw new VarforgeError('bad-request', `the limit file ${name} names no host`);
    return patterns.join(',');
  });
}

/** The fields that all operations on a repo share. */
export function compilationFields(options: CompileOptions): Record<string, unknown> {
  const { project, remote, playbook, play, now, seed, dialect, allowBrokenConditionals, reveal } = options;
  const dataIn = (name: string | undefined): unknown => name && readNamedData(name, project);
  const plainEnv = options.plainEnv?.flatMap((names) => names.split(',').map((name) => name.trim())) ?? [];
  const passwords = vaultPasswords(options, project);
  return {
    ...{ play, now, seed, dialect, allowBrokenConditionals, reveal },
    ...inventoryFields(options),
    // A command's requests may reach different instances of a function.
    listingId: remote && randomUUID(),
    hosts: hostPattern(options),
    playbook: playbook && pathInProject(playbook, project),
    extraVarsFiles: options.extraVars?.map((given) => extraVarsFile(given, project)),
    facts: options.facts && readNamedFacts(options.facts, project),
    answers: dataIn(options.answers),
    results: dataIn(options.results),
    tags: options.tags,
    skipTags: options.skipTags,
    ...inheritedEnvironment(process.env, plainEnv, remote !== undefined),
    vaultPasswords: passwords.length > 0 ? passwords : undefined,
  };
}
