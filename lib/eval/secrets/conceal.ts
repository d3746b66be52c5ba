import { type Diagnostic, splitSource } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { AnswerableNeed } from '../../diagnostics/unknown.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { readText } from '../../formats/project-files.js';
import type { Project } from '../../project/project.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { MASK } from '../encode.js';
import { holdsSecret, withoutSecrets } from '../finalize.js';
import { hasRead, SECRET, underSecret } from '../marks.js';
import type { Session } from '../session.js';

/** A need's key quotes the arguments of its call. */
export function concealedNeed(need: AnswerableNeed, project: Project): AnswerableNeed {
  const name = need.kind === 'file' ? MASK : need.name;
  const hidden = need.args && {
    args: need.args.map(() => MASK),
    options: new Dict((need.options as Dict).keys().map((key) => [key, MASK])),
  };
  return {
    ...need,
    ...hidden,
    name,
    key: `${need.kind === 'file' ? 'file' : name}:${MASK}:${project.fingerprint(need.key)}`,
  };
}

/** The unknown of an evaluation that read a secret, which may have gone into the name of a fact. */
export function concealedUnknown(unknown: UnknownValue): UnknownValue {
  if (!unknown.needs.some((need) => need.kind === 'facts' && need.names)) return unknown;
  return new UnknownValue(unknown.needs.map((need) => (need.kind === 'facts' ? { ...need, names: undefined } : need)));
}

function isWrittenInClear(word: string, source: string, project: Project): boolean {
  const path = project.resolve(splitSource(source).path);
  if (project.files.kind(path) !== 'file' || project.isSecretFile(path)) return false;
  return readText(project.files, path).includes(word);
}

/** The fault of an evaluation that read a secret. Its message could quote that secret, or a part of it. */
export function concealedError(error: VarforgeError, project: Project): VarforgeError {
  const { code, reason, source, subject } = error;
  if (code === 'vault' || code === 'limit') return error;
  const namesVariable = subject !== undefined && source !== undefined && reason === 'undefined-name';
  if (namesVariable && isWrittenInClear(subject, source, project)) return error;
  const changes: Partial<Diagnostic> = {
    message: `${code === 'undefined' ? 'an undefined value' : 'a fault'} in something that read a secret: ${MASK}`,
    hint: 'Ask with `reveal` to see the message.',
    subject: undefined,
  };
  return error.with(changes);
}

/** Call it while the reading in which the fault arose is still the current one. */
export function concealIfSecret(error: VarforgeError, { reveal, project }: Session): VarforgeError {
  return hasRead(SECRET) && !reveal ? concealedError(error, project) : error;
}

/** Looks for the file or role that a secret names. Throws what stands in the way, without that name. */
export function seekSecretName(seek: () => void, project: Project): void {
  try {
    underSecret(true, seek);
  } catch (error) {
    if (error instanceof VarforgeError) throw concealedError(error, project);
    if (!(error instanceof UnknownValue)) throw error;
    throw new UnknownValue(error.needs.map((need) => (need.kind === 'role' ? { ...need, name: MASK } : need)));
  }
}

/** A finalized value that names something. Names stand in ids, keys and patterns, where nothing could mask them. */
export function refuseSecretName(finalized: Value, what: string, { reveal }: Session): Value {
  if (!holdsSecret(finalized) || reveal) return withoutSecrets(finalized);
  throw new VarforgeError('unsupported', `${what} is made from a secret, and a name cannot be masked`, {
    hint: 'Ask with `reveal`. If the secret is a harmless environment variable, name it with --plain-env.',
  });
}
