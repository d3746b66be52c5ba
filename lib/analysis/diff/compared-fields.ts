import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { Encoder } from '../../eval/encode.js';
import { asSecret } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import { Secret } from '../../formats/source-values.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { Written } from '../../project/playbook/shapes.js';
import type { Project } from '../../project/project.js';
import { isPasswordVariable } from '../../project/secret-names.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { TaskPayload } from '../../tasks/payload.js';
import { sentSourceOf } from '../../tasks/sent-files.js';
import { asWritten } from '../written.js';

/** They decide what comes of a task, and stand in no payload. */
const OUTCOME_KEYWORDS = ['changed_when', 'failed_when', 'until', 'ignore_errors', 'notify', 'any_errors_fatal'];
const LONGEST_SHOWN_BYTES = 256 * 1024;

function definedMembers(members: object): Dict {
  return new Dict(Object.entries(members).filter(([, value]) => value !== undefined));
}

function sha256(bytes: Uint8Array): string {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}\n`;
}

/** A folder reads as a list of its files' digests. */
function contentOf(project: Project, path: string, prefix?: string): Value {
  const { files } = project;
  if (files.kind(path) === 'directory') {
    const lineOf = (name: string): Value => contentOf(project, `${path}/${name}`, `${prefix ?? ''}/${name}`);
    return nested(() =>
      files
        .list(path)
        .filter((name) => files.kind(`${path}/${name}`))
        .map(lineOf)
        .join(''),
    );
  }
  const bytes = files.read(path);
  if (prefix !== undefined) return `${prefix.slice(1)} ${sha256(bytes)}`;
  if (project.isSecretFile(path)) return new Secret(sha256(bytes));
  return bytes.length <= LONGEST_SHOWN_BYTES && isUtf8(bytes) ? Buffer.from(bytes).toString() : sha256(bytes);
}

/** The keywords of the blocks, roles and play around a task. */
export function surroundingsOf({ inherited }: Task): Written[] {
  return [...inherited.conditions, ...inherited.environments, ...[...inherited.settings.values()].flat()];
}

export function writtenJson(raw: Value): string {
  return new Encoder(true).encode(asWritten(raw) ?? null);
}

/** The task as written, with the keywords around it. */
export function taskText(task: Task): string {
  return writtenJson([task.mapping, ...surroundingsOf(task).map(({ value }) => value)]);
}

/** Makes what is compared of one side's payloads. */
export class ComparedFields {
  readonly #contents = new Map<string, Value | undefined>();

  /** The payload less what tells only of its place, and with the file that it sends and what is written around it. */
  of(payload: TaskPayload, task: Task, scope: Scope): Dict {
    const { name, item, status, action, args, environment, delegateTo, target, options, faults } = payload;
    const [fault] = faults;
    const sent = this.sentPath(payload, scope);
    const content = sent === undefined ? payload.content : this.#content(scope, sent);
    return definedMembers({
      ...{ name, item, status, action, args, content, environment, delegateTo },
      connection: target && definedMembers(target.connection),
      become: target?.become && definedMembers(target.become),
      targetVars: target?.variables,
      options,
      written: status === 'skipped' ? undefined : writtenParts(payload, task, scope),
      error: fault && Dict.of({ code: fault.code, message: fault.message }),
    });
  }

  sentPath(payload: TaskPayload, scope: Scope): string | undefined {
    const sent = attempt(scope.place.session, () => sentSourceOf(payload, scope));
    return isSetback(sent) ? undefined : sent?.path;
  }

  /** A file that is too large to read is not compared. */
  #content({ place }: Scope, path: string): Value | undefined {
    const { project } = place.session;
    if (!this.#contents.has(path)) {
      this.#contents.set(path, undefined);
      try {
        this.#contents.set(path, contentOf(project, path));
      } catch (error) {
        if (!(error instanceof VarforgeError)) throw error;
        project.warn(error.toDiagnostic());
      }
    }
    return this.#contents.get(path);
  }
}

/** For a deferred payload, also its condition and the arguments that are not known. */
function writtenParts(
  { status, args }: TaskPayload,
  { mapping, action, inherited }: Task,
  { place }: Scope,
): Dict | undefined {
  const isDeferred = status === 'deferred';
  const parts = [
    ...[...OUTCOME_KEYWORDS, ...(isDeferred ? ['when'] : [])].map((key) => [key, mapping.get(key)] as const),
    ...(isDeferred ? action.inline.entries().filter(([key]) => !args?.has(key)) : []),
  ].flatMap(([key, raw]) => (raw === undefined ? [] : [[key, asWritten(raw) ?? null] as const]));
  const isHidden =
    inherited.isSecret || inherited.settings.has('no_log') || place.session.project.config.get('DEFAULT_NO_LOG');
  return parts.length > 0
    ? new Dict(
        parts.map(([key, value]) => [key, isHidden || isPasswordVariable(String(key)) ? asSecret(value) : value]),
      )
    : undefined;
}
