import { sourceAt } from '../../diagnostics/diagnostic.js';
import { searchableText } from '../../project/estate/walk.js';
import type { Project } from '../../project/project.js';
import type { Fault } from './report.js';

/** The minor version of the ansible-core whose answers Varforge gives. */
const REFERENCE = 20;
/** Ansible 4 came with ansible-core 2.11, and each release since with the next. */
const PACKAGE_OFFSET = 7;

const PINNING_FILE = /^(?:.*requirements.*\.(?:txt|in)|pyproject\.toml|Pipfile|\.tool-versions|environment\.ya?ml)$/;
const PIN =
  /^(?:[^#]*["'\s])?(ansible(?:[-_](?:core|base))?)["']?(?:\s*=\s*["']|\s*\(|\s*)((?:[<>=~^!]*\s*\d[\w.*]*[,\s]*)+)/;

/** The newest minor version of ansible-core that one clause, such as `<2.17`, allows. */
function newestAllowed(isCore: boolean, clause: string): number {
  const [, operator = '', version = ''] = /^([<>=~^!]*)(.*)$/.exec(clause) ?? [];
  const parts = version.split('.').map(Number);
  // Up to 2.10, the package `ansible` had the core's own numbers.
  const at = isCore || parts[0] === 2 ? 1 : 0;
  const minor = (parts[at] ?? Number.NaN) + (at === 0 ? PACKAGE_OFFSET : 0);
  const isOpen =
    /^[>!]/.test(operator) || (operator === '^' && at === 1) || (operator === '~=' && parts.length <= at + 1);
  if (isOpen || Number.isNaN(minor) || (at === 1 && parts[0] !== 2)) return Number.POSITIVE_INFINITY;
  return operator === '<' && !parts.slice(at + 1).some(Boolean) ? minor - 1 : minor;
}

/** The first line at the project's top that keeps ansible-core older than the reference. */
export function olderPin(project: Project): Fault | undefined {
  const { files } = project;
  for (const name of files.list(files.root).filter((each) => PINNING_FILE.test(each))) {
    for (const [index, line] of searchableText(files, project.resolve(name)).split('\n').entries()) {
      const [, subject, range] = PIN.exec(line) ?? [];
      const clauses = range?.replace(/\s/g, '').split(',') ?? [];
      const newest = Math.min(...clauses.filter(Boolean).map((clause) => newestAllowed(subject !== 'ansible', clause)));
      if (newest >= REFERENCE) continue;
      const message = `this repo pins ansible-core 2.${newest}, and Varforge answers as 2.${REFERENCE} would`;
      const hint = 'Some findings may fail only after an upgrade. Conditions and templates became stricter in 2.19.';
      return { code: 'version', message, source: sourceAt(name, index + 1), subject, hint };
    }
  }
  return undefined;
}
