import { Logger } from '@aws-lambda-powertools/logger';
import type { DiagnosticCode } from '../../diagnostics/diagnostic.js';
import type { Operation } from '../../service/protocol/request.js';
import type { ResponseBody } from '../../service/protocol/response-body.js';
import type { Environment } from '../environment.js';

/** All that is logged of a request. No field can hold a variable's value, a fact or a template. */
export interface RequestRecord {
  requestId: string | undefined;
  op?: Operation;
  shard?: { index: number; count: number } | undefined;
  /** The projects that were read, with the revision or the hash of the listing. */
  readonly versions: Record<string, string>;
  /** The size of an answer that went to S3. */
  storedBytes?: number;
}

/** The faults of the service, which an alarm watches. The others are the caller's or the project's. */
const SERVICE_FAULTS: readonly DiagnosticCode[] = ['internal', 'unavailable'];

const METRICS = [
  { Name: 'Milliseconds', Unit: 'Milliseconds' },
  { Name: 'AnswerBytes', Unit: 'Bytes' },
  { Name: 'Refusals', Unit: 'Count' },
  { Name: 'ServiceFaults', Unit: 'Count' },
];

/** One JSON line for each request. It is in CloudWatch's embedded metric format, so it gives the metrics too. */
export class RequestLog {
  readonly #logger: Logger;

  constructor(environment: Environment) {
    this.#logger = new Logger({ serviceName: environment.POWERTOOLS_SERVICE_NAME || 'varforge' });
  }

  write(record: RequestRecord, answer: ResponseBody, milliseconds: number): void {
    const { errorCode } = answer;
    const isFault = errorCode !== undefined && SERVICE_FAULTS.includes(errorCode);
    this.#logger[isFault ? 'error' : 'info']('request', {
      ...record,
      op: record.op ?? 'unknown',
      outcome: errorCode ?? 'ok',
      // These name a place in the code or an AWS resource. Other messages may quote the project's values.
      cause: isFault ? JSON.parse(answer.text()).error.message : undefined,
      Milliseconds: Math.round(milliseconds),
      AnswerBytes: record.storedBytes ?? answer.byteLength,
      Refusals: Number(errorCode !== undefined && !isFault),
      ServiceFaults: Number(isFault),
      _aws: {
        Timestamp: Date.now(),
        CloudWatchMetrics: [{ Namespace: 'Varforge', Dimensions: [['service'], ['service', 'op']], Metrics: METRICS }],
      },
    });
  }
}
