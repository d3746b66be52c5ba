import { VarforgeError } from '../diagnostics/errors.js';
import type { PluginCall, PluginResult } from '../formats/installation.js';
import { VaultText } from '../formats/source-values.js';
import { fromWire } from '../formats/wire.js';
import type { Project } from '../project/project.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import { addMarks, DATA, SECRET } from './marks.js';
import type { Session } from './session.js';

const PLUGIN_NAME = /^\w+(?:\.\w+)*$/;
const INLINE_VAULT = Buffer.from('$ANSIBLE_VAULT;');

/** Whether a plugin has opened a file that is a secret, or holds one. */
export function hasOpenedSecret(project: Project, { opened }: PluginResult): boolean {
  const { files } = project;
  return opened.some((path) =>
    project.keep(`holds a secret ${path}`, () => {
      try {
        return (
          files.kind(path) === 'file' &&
          (project.isSecretFile(path) || Buffer.from(files.read(path)).includes(INLINE_VAULT))
        );
      } catch (error) {
        if (error instanceof VarforgeError) return true;
        throw error;
      }
    }),
  );
}

/** Nothing unless the caller trusts the repo. */
export function callPlugin({ project, plugins }: Session, call: PluginCall): PluginResult | undefined {
  const ansible = project.files.installation?.ansible;
  return ansible && PLUGIN_NAME.test(call.name) ? ansible.call(call, plugins.folders) : undefined;
}

/** Has the caller's Ansible run a filter, test or lookup. Nothing if it may not, or lacks the plugin's collection. */
export function runPlugin(session: Session, call: PluginCall): Value | undefined {
  const result = callPlugin(session, call);
  if (!result) return undefined;
  const { project, observer } = session;
  for (const path of result.opened) if (project.files.kind(path) === 'file') observer?.readFile(path);
  if (hasOpenedSecret(project, result)) addMarks(SECRET);
  addMarks(DATA);
  if ('error' in result) throw result.error;
  if ('missing' in result) {
    if (call.kind === 'vars' || call.kind === 'exists' || !session.plugins.has(call.kind, call.name)) return undefined;
    const hint = result.missing || undefined;
    throw new VarforgeError('template', `Ansible finds no ${call.kind} named '${call.name}'`, {
      subject: call.name,
      hint,
    });
  }
  return fromWire(result.value, (leaf) => {
    if (!(leaf instanceof VaultText)) return toText(leaf);
    addMarks(SECRET);
    return new TextDecoder().decode(project.decrypt(leaf.envelope, 'a plugin'));
  });
}
