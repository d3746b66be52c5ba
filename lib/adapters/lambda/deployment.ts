import { Budget, withBudget } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitsFromEnvironment } from '../../diagnostics/limits.js';
import type { FactCache } from '../../facts/cache.js';
import type { RefreshSetup } from '../../facts/source.js';
import type { ListingQuery } from '../../project/inventory/listing.js';
import type { Backend, OpenProject, Pin } from '../../service/backend.js';
import { execute } from '../../service/execute.js';
import { type Call, parseCall } from '../../service/protocol/call.js';
import { onlyReads } from '../../service/protocol/only-reads.js';
import { isRunOperation } from '../../service/protocol/request.js';
import { failureBody, type ResponseBody } from '../../service/protocol/response-body.js';
import { WarmRuns } from '../../service/runs/warm-runs.js';
import { underOwnRole } from '../aws/clients.js';
import { AwsStores } from '../aws/stores.js';
import { Ec2Listings } from '../ec2/ec2-listings.js';
import { type Environment, requiredSetting } from '../environment.js';
import type { RefreshContext } from '../facts/refresh-sources.js';
import { plainResponse } from '../plain-response.js';
import { isRevisionId, namedLocation, parseProjectName } from '../s3/location.js';
import { InvocationClock, type LambdaContext } from './clock.js';
import { type Envelope, isEnvelope } from './envelope.js';
import { RequestLog, type RequestRecord } from './request-log.js';
import type { VaultParameters } from './vault-parameters.js';

/** Lambda's 6 MiB, less room for what surrounds the answer. */
const RESPONSE_BYTES = 6 * 1024 * 1024 - 4096;

export interface DeploymentOptions {
  /**
   * Given by the one function whose role may read the fact sources. The others hand `facts.refresh` to it,
   * which also keeps the EC2 client out of their bundles.
   */
  readonly refreshSetup?: (context: RefreshContext) => Promise<RefreshSetup>;
}

/** What a warm function keeps between requests: its clients, the projects that it has read, and its runs. */
export class Deployment {
  readonly #limits: Limits;
  readonly #stores: AwsStores;
  readonly #log: RequestLog;
  readonly #ec2: Ec2Listings;
  readonly #warmRuns = new WarmRuns();
  #vault: VaultParameters | undefined;

  constructor(
    private readonly environment: Environment,
    private readonly options: DeploymentOptions = {},
  ) {
    this.#limits = limitsFromEnvironment(environment);
    this.#stores = new AwsStores(environment, this.#limits);
    this.#ec2 = new Ec2Listings(environment);
    this.#log = new RequestLog(environment);
  }

  /** A direct invocation. The event is a request, or an envelope that holds one; the result has the same form. */
  async invoke(event: unknown, context?: LambdaContext): Promise<unknown> {
    const record = newRecord(context);
    if (!isEnvelope(event)) {
      const request = typeof event === 'object' && event !== null ? event : JSON.stringify(event ?? null);
      return plainResponse((await this.#respond(request, context, record, fitsAsObject)).text(), asJsonNumber);
    }
    const json = (await this.#respond(event.json, context, record, fitsAsText)).text();
    return { json, ...(record.shard && { versions: record.versions }) } satisfies Envelope;
  }

  /** The answer is small enough to be returned as a string, as an HTTP body is. */
  answer(request: string | object, context?: LambdaContext): Promise<ResponseBody> {
    return this.#respond(request, context, newRecord(context), fitsAsText);
  }

  async #respond(
    request: string | object,
    context: LambdaContext | undefined,
    record: RequestRecord,
    fits: (answer: ResponseBody) => boolean,
  ): Promise<ResponseBody> {
    const start = performance.now();
    const clock = new InvocationClock(context);
    const deliverable = underOwnRole(() => this.#deliverable(request, clock, record, fits));
    const answer = await clock.inTime(deliverable).catch(failureBody);
    this.#log.write(record, answer, performance.now() - start);
    return answer;
  }

  async #deliverable(
    request: string | object,
    clock: InvocationClock,
    record: RequestRecord,
    fits: (answer: ResponseBody) => boolean,
  ): Promise<ResponseBody> {
    const call = withBudget(new Budget(this.#limits), () => parseCall(request));
    record.op = call.request.op;
    const isRun = isRunOperation(call.request.op);
    if (isRun && !this.environment.VARFORGE_RUN_TABLE) {
      throw new VarforgeError('forbidden', 'this function has no access to runs', {
        hint: "Ask the stack's `run` function.",
      });
    }
    if (this.environment.VARFORGE_READ_ONLY === 'true' && !onlyReads(call.request)) {
      const hint = 'Send the request to the compile function.';
      throw new VarforgeError('forbidden', 'this function changes nothing that is stored', { hint });
    }
    if ('shard' in call.request) record.shard = call.request.shard;
    const answer =
      call.request.op === 'facts.refresh' && !this.options.refreshSetup
        ? await this.#handToRefresh(call, clock.deadline)
        : await execute(call.data, this.#backend(clock.deadline, record, isRun));
    // A failure always comes inline, so that a state machine can branch on it.
    if (answer.errorCode || (!call.request.resultUrl && fits(answer))) return answer;
    record.storedBytes = answer.byteLength;
    const { storeResult } = await import('./result-store.js');
    return storeResult(answer, await this.#stores.s3(), this.#bucket(), isRun ? 'run-results/' : 'results/');
  }

  #backend(deadline: number | undefined, record: RequestRecord, isRun: boolean): Backend {
    const { VARFORGE_ALLOW_REVEAL, VARFORGE_ALLOW_RUN_REVEAL } = this.environment;
    return {
      limits: this.#limits,
      deadline,
      allowsReveal: VARFORGE_ALLOW_REVEAL === 'true' || (isRun && VARFORGE_ALLOW_RUN_REVEAL === 'true'),
      openProject: (reference, opening) => this.#openProject(reference, opening?.pin, record),
      baseOf: (project, base) => (isRevisionId(base) ? `${parseProjectName(project).name}@${base}` : base),
      factCache: (reference, scope) => this.#factCache(reference, scope),
      runStore: (reference) => this.#stores.runStore(parseProjectName(reference).name),
      warmRuns: this.#warmRuns,
      refreshSetup: (reference, scope) => this.#refreshSetup(reference, scope),
      list: (query, listingId) => this.#list(query, listingId),
      vaultPasswords: (reference) => this.#vaultPasswords(reference),
    };
  }

  async #openProject(reference: string, pin: Pin | undefined, record: RequestRecord): Promise<OpenProject> {
    const project = await this.#stores.openProject(namedLocation(this.#bucket(), reference), pin);
    record.versions[reference] = project.pin().revision;
    return project;
  }

  async #factCache(reference: string, scope: string): Promise<FactCache> {
    return this.#stores.factCache(parseProjectName(reference).name, scope);
  }

  async #refreshSetup(reference: string, scope: string): Promise<RefreshSetup> {
    const { environment, options } = this;
    if (!options.refreshSetup) throw new VarforgeError('internal', 'this function has no fact sources');
    return options.refreshSetup({
      environment,
      limits: this.#limits,
      project: parseProjectName(reference).name,
      scope,
    });
  }

  async #list(query: ListingQuery, listingId: string | undefined): Promise<string> {
    if (query.kind !== 'ec2') throw new VarforgeError('internal', 'a deployment runs no Ansible');
    if (listingId === undefined) return this.#ec2.list(query);
    const { sharedListing } = await import('./shared-listing.js');
    const name = JSON.stringify([listingId, query]);
    return sharedListing(name, await this.#stores.s3(), this.#bucket(), () => this.#ec2.list(query));
  }

  async #vaultPasswords(reference: string): Promise<readonly string[]> {
    const path = this.environment.VARFORGE_VAULT_PATH;
    if (!path) return [];
    const { VaultParameters } = await import('./vault-parameters.js');
    this.#vault ??= new VaultParameters(this.environment, path);
    return this.#vault.passwords(parseProjectName(reference).name);
  }

  async #handToRefresh({ request }: Call, deadline: number | undefined): Promise<ResponseBody> {
    const { handToRefresh } = await import('../facts/hand-to-refresh.js');
    return handToRefresh(request, this.environment, deadline);
  }

  #bucket(): string {
    return requiredSetting(this.environment, 'VARFORGE_BUCKET');
  }
}

function newRecord(context: LambdaContext | undefined): RequestRecord {
  return { requestId: context?.awsRequestId, versions: {} };
}

/** Lambda's Node writes raw JSON as it is. Node 20, on which the bundle is also tested, has none. */
function asJsonNumber(integer: bigint): unknown {
  return (JSON as { rawJSON?(text: string): unknown }).rawJSON?.(String(integer)) ?? Number(integer);
}

/** The runtime writes the object as JSON again, and that may spell its numbers longer. */
function fitsAsObject(answer: ResponseBody): boolean {
  return fitsOnceWritten(answer, JSON.parse);
}

/** Inside a JSON string, each quote and backslash takes two bytes. */
function fitsAsText(answer: ResponseBody): boolean {
  return fitsOnceWritten(answer, String);
}

function fitsOnceWritten(answer: ResponseBody, asPayload: (text: string) => unknown): boolean {
  if (answer.byteLength > RESPONSE_BYTES) return false;
  return (
    answer.byteLength < RESPONSE_BYTES / 5 ||
    Buffer.byteLength(JSON.stringify(asPayload(answer.text()))) <= RESPONSE_BYTES
  );
}
