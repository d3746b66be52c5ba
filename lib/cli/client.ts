import { isDirectory } from '../adapters/files/directory-files.js';
import { RequestFailed } from '../adapters/library.js';
import { openService, type ServiceChoice } from '../adapters/open-service.js';
import type { Service } from '../adapters/service.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { type Operation, REQUEST_SCHEMAS } from '../service/protocol/request.js';
import type { Trailer } from '../service/protocol/responses.js';
import type { CompileOptions, ProjectOptions } from './options.js';
import { Reply } from './reply.js';
import { compilationFields } from './request-fields.js';
import { print, report, showProgress, write } from './terminal.js';
import { spreadingService } from './threads.js';
import { diagnosticLines } from './views/diagnostics.js';
import { HostLabels } from './views/host-labels.js';
import { duration } from './views/text.js';

type Fields = Readonly<Record<string, unknown>>;

export function warn(warnings: readonly Diagnostic[]): void {
  report(warnings.flatMap((warning) => diagnosticLines(warning, 'warning')));
}

/** Makes one command's requests, here or on a deployed function. */
export class Client {
  readonly #choice: ServiceChoice;
  readonly #service: Promise<Service>;

  /** @param shared Given to every operation that takes them. */
  constructor(
    private readonly options: ProjectOptions,
    private readonly shared: Fields = {},
  ) {
    const { remote, shards, project, trust } = options;
    if (remote !== undefined && project === '.')
      throw new VarforgeError('bad-request', '--remote needs the name of a published project', {
        hint: 'Add -C NAME.',
      });
    this.#choice = { remote, shards, trust, listings: new Map(), onProgress: showProgress };
    this.#service = openService(process.env, this.#choice);
  }

  static compiling(options: CompileOptions): Client {
    return new Client(options, compilationFields(options));
  }

  async ask<Op extends Operation>(op: Op, fields: Fields = {}): Promise<Reply<Op>> {
    const { project, factScope } = this.options;
    const shared = Object.entries(this.shared).filter(([name]) => name in REQUEST_SCHEMAS[op].shape);
    const answer = await (await this.#serviceFor(op, fields))({
      op,
      project,
      factScope,
      ...Object.fromEntries(shared),
      ...fields,
    });
    if (answer.errorCode) throw new RequestFailed(JSON.parse(answer.text()).error);
    return new Reply(answer);
  }

  async #serviceFor(op: Operation, { names }: Fields): Promise<Service> {
    const { remote, trust, project, shards } = this.options;
    const service = await this.#service;
    // Threads would each run the repo's code, and might each find another revision under one name.
    if (op !== 'vars' || remote !== undefined || trust || !isDirectory(project)) return service;
    const isLight = Array.isArray(names) && names.length > 0;
    return isLight && shards === undefined ? service : spreadingService(this.#choice);
  }

  /** The `hosts` for a pattern that was typed, within any `--limit`. One that matches nothing is a mistake. */
  async hostsOf(pattern: string | undefined): Promise<unknown> {
    const limit = this.shared.hosts;
    if (pattern === undefined) return limit;
    const matching = async (hosts: unknown): Promise<string[]> =>
      (await this.ask('inventory', { hosts })).field('hosts');
    const allowed = limit === undefined ? undefined : new Set(await matching(limit));
    const hosts = (await matching(pattern)).filter((host) => allowed?.has(host) ?? true);
    if (hosts.length > 0) return allowed ? `${hosts.join(',')},` : pattern;
    const whole = await this.ask('inventory', { hosts: undefined });
    const hint =
      whole.warnings[0]?.hint ?? didYouMean(pattern, [...whole.field('hosts'), ...Object.keys(whole.field('groups'))]);
    throw new VarforgeError('not-found', `no host matches '${pattern}'${allowed ? ' within the limit' : ''}`, { hint });
  }

  /** A broken inventory is reported by the request that is being shown. */
  async hostLabels(): Promise<HostLabels> {
    const reply = await this.ask('inventory', { hosts: undefined }).catch((error: unknown) => {
      if (!(error instanceof RequestFailed)) throw error;
    });
    return new HostLabels(reply?.field('groups') ?? {});
  }

  /** Prints the reply as JSON if that was asked for, and otherwise its warnings and `view`. */
  async show(
    reply: Pick<Reply<Operation>, 'bytes' | 'warnings'> & Pick<Trailer, 'oldestFact'>,
    view: () => Iterable<string> | Promise<Iterable<string>>,
  ): Promise<void> {
    if (this.options.json) return write([reply.bytes, '\n']);
    warn(reply.warnings);
    const age = reply.oldestFact?.ageSeconds;
    if (age !== undefined) report([`note: this uses cached facts, and the oldest is ${duration(age)} old`]);
    return print(await view());
  }
}
