import { attempt, isSetback } from '../../eval/attempt.js';
import { Encoder } from '../../eval/encode.js';
import { asSecret, holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import type { Task } from '../../project/playbook/nodes.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Target, TaskPayload } from '../../tasks/payload.js';
import { sentSourceOf } from '../../tasks/sent-files.js';
import type { Fingerprints } from './fingerprint.js';
import { Operands } from './operands.js';
import type { SentContent, SentContents } from './sent-content.js';
import { mayHaveNoLog, outcomeKeywordsOf, writtenJson } from './written-task.js';

/** Some fields of a payload. Hosts whose payloads are alike share them. */
export interface Fields {
  /** Equal where the same is sent, whether that is certain or only previewed. */
  readonly signature: number;
  /** Equal where they look alike, with their secrets masked. */
  readonly look: number;
  readonly shown: Dict;
}

/** A payload less what tells only of its place or its host, and with the file that it sends. */
export interface Body extends Fields {
  /** The signature without what lies behind the holes. */
  readonly surface: number;
  readonly isSkipped: boolean;
  readonly operands: Operands;
  readonly holdsSecret: boolean;
}

type Member = Value | undefined;

export function definedMembers(members: object): Dict {
  return new Dict(Object.entries(members).filter(([, value]) => value !== undefined));
}

export function isSkipped({ status, preview }: TaskPayload): boolean {
  return status === 'skipped' || preview?.skipped === true;
}

/** The file or folder that a payload sends, if its name is known or provisional. */
export function sentPathOf({ action, args, preview, delegateTo, scope }: TaskPayload): string | undefined {
  const given = args?.has('src') || !preview?.args ? args : preview.args;
  if (!given || !(given.has('src') || action === 'script')) return undefined;
  const named = { action, args: withoutSecrets(given) as Dict, delegateTo };
  const sent = attempt(scope.place.session, () => sentSourceOf(named, scope));
  return isSetback(sent) ? undefined : sent?.path;
}

/** Makes what is compared of one side's payloads. */
export class ComparedFields {
  readonly #bodies = new Map<string, Body>();
  readonly #targets = new Map<string, Fields>();
  readonly #outcomeKeywords = new Map<Task, Dict | undefined>();
  readonly #clear = new Encoder(true);
  readonly #masking: Encoder;

  constructor(
    private readonly fingerprints: Fingerprints,
    private readonly sent: SentContents,
    reveal: boolean,
  ) {
    this.#masking = new Encoder(reveal);
  }

  bodyOf(payload: TaskPayload, task: Task): Body {
    const { name, action, status, faults, preview, scope } = payload;
    const [skipped, { fingerprints }] = [isSkipped(payload), this];
    const open = status === 'ready' || skipped ? undefined : preview;
    const sent = skipped ? undefined : this.#sentBy(payload);
    const fault = skipped
      ? undefined
      : (faults[0] ?? open?.gaps.faults.find(({ certainty }) => certainty !== 'possible')?.fault);
    const error = fault && Dict.of({ code: fault.code, message: fault.message });
    const written = skipped ? undefined : this.#outcomeKeywordsOf(task, payload);
    const executable = payload.args?.get('mode') === 'preserve' ? sent?.isExecutable : undefined;
    const [look, clear, hasSecret] = this.#texts([
      ...[name, action, skipped, open?.item ?? payload.item, open?.args ?? payload.args],
      ...[sent?.content ?? open?.content ?? payload.content, sent?.files, executable],
      ...[open?.environment ?? payload.environment, open?.loop, open?.when],
      ...[payload.delegateTo, payload.options, written, error],
    ]);
    const operands = open ? Operands.of(open.gaps, scope.place.session, fingerprints) : Operands.NONE;
    const behind = open ? operands.fingerprint + this.#unshownText(payload, task) : '';
    const aroundSecrets = status === 'ready' && preview ? this.#texts([preview.args, preview.content])[0] : '';
    const whole = behind === '' ? clear : `${clear}\0${behind}`;
    const key = `${status} ${fingerprints.numberOf(whole)} ${hasSecret ? fingerprints.numberOf(look + aroundSecrets) : ''}`;
    let body = this.#bodies.get(key);
    if (body) return body;
    const { args, item, environment, delegateTo, options } = payload;
    const previewed = preview && { ...preview, target: undefined, gaps: undefined };
    const shown = definedMembers({
      ...{
        name,
        item,
        status,
        action,
        args,
        content: sent?.content ?? payload.content,
        files: sent?.files,
        executable,
      },
      ...{ environment, delegateTo, options, preview: previewed && definedMembers(previewed), written, error },
    });
    body = {
      shown,
      operands,
      isSkipped: skipped,
      signature: fingerprints.numberOf(whole),
      surface: fingerprints.numberOf(clear),
      look: fingerprints.numberOf(status + look + aroundSecrets),
      holdsSecret: hasSecret || (status !== 'ready' && holdsSecret([args ?? null, payload.content ?? null])),
    };
    this.#bodies.set(key, body);
    return body;
  }

  /** How the host is reached. It differs for each, and is kept apart so that they can share the rest. */
  targetOf({ target, preview }: TaskPayload): Fields | undefined {
    const known: Target | undefined = target ?? preview?.target;
    if (!known) return undefined;
    const { connection, become, variables } = known;
    const { type, address, port, user } = connection;
    const [look, clear, hasSecret] = this.#texts([type, address, port, user, become?.method, become?.user, variables]);
    const key = hasSecret ? look + clear : clear;
    let fields = this.#targets.get(key);
    if (fields) return fields;
    const shown = definedMembers({
      connection: definedMembers(connection),
      become: become && definedMembers(become),
      targetVars: variables,
    });
    fields = { shown, signature: this.fingerprints.numberOf(clear), look: this.fingerprints.numberOf(look) };
    this.#targets.set(key, fields);
    return fields;
  }

  #texts(members: readonly Member[]): [look: string, clear: string, holdsSecret: boolean] {
    const before = this.#masking.maskCount;
    const look = this.#joined(members, this.#masking);
    const hasSecret = this.#masking.maskCount > before;
    return [look, hasSecret ? this.#joined(members, this.#clear) : look, hasSecret];
  }

  #joined(members: readonly Member[], encoder: Encoder): string {
    let text = '';
    for (const member of members) {
      // Many hosts share one long text, which is then neither escaped nor copied.
      const plain = encoder === this.#clear && member !== undefined ? withoutSecrets(member) : member;
      const isLong = typeof plain === 'string' && plain.length > 100;
      text += `${plain === undefined ? '' : isLong ? `#${this.fingerprints.numberOf(plain)}` : encoder.encode(plain)};`;
    }
    return text;
  }

  /** What a preview leaves out: the text that a secret hides, and keywords that have no value. */
  #unshownText({ args, content, target, preview, delegateTo, local, scope }: TaskPayload, task: Task): string {
    const { conditions, settings, environments } = task.inherited;
    const secrets = [args ?? null, content ?? null].filter(holdsSecret);
    const keywords = [
      ...(mayHaveNoLog(task, scope.place.session.project) ? conditions : []),
      ...(preview?.environment?.size === 0 ? environments : []),
      ...(local || target || preview?.target ? [] : [...settings.values()].flat()),
      ...(delegateTo === undefined ? (settings.get('delegate_to') ?? []) : []),
    ];
    if (secrets.length + keywords.length === 0) return '';
    return this.fingerprints.of(secrets) + writtenJson(keywords.map(({ value }) => value));
  }

  #sentBy(payload: TaskPayload): SentContent | undefined {
    const path = sentPathOf(payload);
    const sent = path === undefined ? undefined : this.sent.of(path);
    const { args, preview } = payload;
    // Under `no_log`, and where a secret names the file.
    const isHidden = [args, preview?.args].some((each) =>
      ['src', 'cmd', '_raw_params'].some((name) => holdsSecret(each?.get(name) ?? null)),
    );
    if (!sent || !isHidden) return sent;
    return { content: asSecret([sent.content, sent.files ?? null]) };
  }

  #outcomeKeywordsOf(task: Task, { scope }: TaskPayload): Dict | undefined {
    if (!this.#outcomeKeywords.has(task))
      this.#outcomeKeywords.set(task, outcomeKeywordsOf(task, scope.place.session.project));
    return this.#outcomeKeywords.get(task);
  }
}
