import { Logger } from '@aws-lambda-powertools/logger';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { isOutageCode } from '../../facts/bulk.js';
import type { SourceReport } from '../../facts/source-report.js';
import type { Environment } from '../environment.js';
import type { LambdaContext } from '../lambda/clock.js';
import { Deployment } from '../lambda/deployment.js';
import { isEnvelope } from '../lambda/envelope.js';
import { refreshSetup } from './refresh-sources.js';
import { refreshTargets } from './refresh-targets.js';

interface Refreshed {
  readonly project: string;
  readonly factScope: string;
  readonly sources?: Record<string, SourceReport>;
  readonly error?: Diagnostic;
}

/** Answers a `facts.refresh` request. Any other kind of event is the schedule, and refreshes all that is configured. */
export class RefreshFunction {
  readonly #deployment: Deployment;
  readonly #logger: Logger;

  constructor(private readonly environment: Environment) {
    this.#deployment = new Deployment(environment, { refreshSetup });
    this.#logger = new Logger({ serviceName: environment.POWERTOOLS_SERVICE_NAME || 'varforge' });
  }

  invoke(event: unknown, context?: LambdaContext): Promise<unknown> {
    const isRequest = isEnvelope(event) || 'op' in Object(event);
    return isRequest ? this.#deployment.invoke(event, context) : this.#refreshAll(context);
  }

  /** Throws, once every project has had its turn, if work is left: Lambda then retries, and at last raises the alarm. */
  async #refreshAll(context: LambdaContext | undefined): Promise<{ refreshed: Refreshed[] }> {
    const refreshed: Refreshed[] = [];
    for (const { project, factScope } of refreshTargets(this.environment)) {
      const answer = await this.#deployment.answer({ op: 'facts.refresh', project, factScope }, context);
      const outcome: Refreshed = { project, factScope, ...JSON.parse(answer.text()) };
      this.#log(outcome);
      refreshed.push(outcome);
    }
    const unfinished = refreshed.flatMap(unfinishedParts);
    if (unfinished.length > 0) throw new Error(`the refresh is not complete: ${unfinished.join('; ')}`);
    return { refreshed };
  }

  /** Counts, names and codes only, since a message may quote a file. */
  #log({ project, factScope, sources = {} }: Refreshed): void {
    for (const [source, report] of Object.entries(sources)) {
      const { updated, unchanged, older, unmatched, expired, failed, error } = report;
      const counts = { updated, unchanged, older, unmatched, expired, failed };
      const failures = report.failures.map((failure) => ({ origin: failure.origin, code: failure.error.code }));
      const level = error || failed > 0 ? 'warn' : 'info';
      this.#logger[level]('refresh', { project, factScope, source, ...counts, failures, outcome: error?.code ?? 'ok' });
    }
  }
}

/** A bad file is not among them: it would fail again. */
function unfinishedParts({ project, factScope, sources = {}, error }: Refreshed): string[] {
  if (error) return [`${project} (${factScope}): ${error.code}`];
  return Object.entries(sources).flatMap(([source, report]) => {
    const code = report.error?.code ?? report.failures.map((failure) => failure.error.code).find(isOutageCode);
    return code ? [`${project} (${factScope}), source ${source}: ${code}`] : [];
  });
}
