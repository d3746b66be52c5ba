import { posix } from 'node:path';
import { encodeValue } from '../../eval/encode.js';
import { parseConfigFile } from '../../formats/ansible-config.js';
import { parseBoolean } from '../../formats/boolean.js';
import type { IniEntry } from '../../formats/ini-settings.js';
import { readText } from '../../formats/project-files.js';
import { Secret } from '../../formats/source-values.js';
import type { Project } from '../../project/project.js';
import { holdsUrlWithPassword, speaksOfSecret } from '../../project/secret-names.js';
import type { Value } from '../../python/values.js';
import type { Comparison } from './comparison.js';
import { onBoth } from './sides.js';

/** These change only what Ansible prints or logs. */
const ABOUT_OUTPUT =
  /^(?:colors|diff|callback\w*)\.|\.(?:\w*callbacks?(?:_\w+)?|\w*cow\w*|\w*color|log_\w+|display_\w+|show_\w+|\w+_warnings?|verbosity|retry_files_\w+)$/;

function entriesOf(project: Project): Map<string, IniEntry> {
  const { files, config } = project;
  const path = config.path ?? posix.join(files.root, 'ansible.cfg');
  if (files.kind(path) !== 'file') return new Map();
  const { settings } = parseConfigFile(readText(files, path), path, project.relative(path));
  return new Map(
    settings.sections.flatMap((section) =>
      Array.from(settings.entries(section) ?? [], ([key, entry]) => [`${section}.${key}`, entry] as const),
    ),
  );
}

function shown(name: string, { value }: IniEntry, isSecretFile: boolean): Value {
  const text = value ?? '';
  const maySayTooMuch = isSecretFile || speaksOfSecret(name) || holdsUrlWithPassword(text) || /pass|token/i.test(text);
  return maySayTooMuch && parseBoolean(text) === undefined ? new Secret(text) : text;
}

/** Reports each key of ansible.cfg that differs. Most change how every task is carried out, and show in no payload. */
export function compareSettings({ fleets, changes }: Comparison, hosts: readonly string[]): void {
  const projects = onBoth(fleets, ({ session }) => session.project);
  const sides = onBoth(projects, entriesOf);
  for (const name of new Set([...sides[1].keys(), ...sides[0].keys()])) {
    const entries = onBoth(sides, (side) => side.get(name));
    if (entries[0]?.value === entries[1]?.value || ABOUT_OUTPUT.test(name)) continue;
    const [before, after] = onBoth(entries, (entry, side) => {
      const project = projects[side];
      return entry && shown(name, entry, project.isSecretFile(project.config.path ?? project.resolve('ansible.cfg')));
    });
    const { source } = (entries[1] ?? entries[0]) as IniEntry;
    changes.add(hosts, `setting ${name} ${encodeValue([before ?? null, after ?? null], false)}`, () => ({
      ...{ kind: 'flow', name, source, before, after },
      secret: before instanceof Secret || after instanceof Secret || undefined,
      causes: [{ source, removed: !entries[1] || undefined }],
    }));
  }
}
