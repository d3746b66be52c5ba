import type { Diagnostic } from '../../lib/diagnostics/diagnostic.js';
import { VarforgeError } from '../../lib/diagnostics/errors.js';
import { Project } from '../../lib/project/project.js';
import { memoryFiles } from './memory-project.js';

export type Contents = Record<string, string | Uint8Array>;

/** A project under `/project`, and the warnings that it gives. */
export function projectOf(contents: Contents, passwords: string[] = []): { project: Project; warnings: Diagnostic[] } {
  const warnings: Diagnostic[] = [];
  return { project: new Project(memoryFiles(contents), passwords, (warning) => warnings.push(warning)), warnings };
}

/** The diagnostic that `work` throws, if any. Any other error fails the test. */
export function faultOf(work: () => unknown): Diagnostic | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    if (error instanceof VarforgeError) return error.toDiagnostic();
    throw error;
  }
}
