import { AsyncLocalStorage } from 'node:async_hooks';
import { Signal, VarforgeError } from '../../diagnostics/errors.js';
import { type Environment, numberSetting } from '../environment.js';

// This file imports no SDK package, so that a bundle holds only the clients that it uses.

/** The service as the SDK spells it in `AWS_ENDPOINT_URL_<service>`. */
export type AwsService = 'S3' | 'DYNAMODB' | 'SSM' | 'EC2' | 'LAMBDA';

export interface ClientConfig {
  readonly endpoint?: string;
  readonly region?: string;
  readonly forcePathStyle: boolean;
  readonly requestHandler: { readonly connectionTimeout: number; readonly socketTimeout: number };
}

/** Four silent attempts still end inside the HTTP API's 30 seconds. */
const DEFAULT_TIMEOUT_MILLISECONDS = 5000;

/**
 * For any SDK client's constructor. By default the SDK waits for ever on a stalled server. The timeout counts
 * silence and not the whole call, so that a large transfer over a slow line still finishes.
 */
export function clientConfig(service: AwsService, environment: Environment): ClientConfig {
  const endpoint = environment[`AWS_ENDPOINT_URL_${service}`] || environment.AWS_ENDPOINT_URL;
  const region = environment.AWS_REGION || environment.AWS_DEFAULT_REGION;
  const timeout = numberSetting(environment, 'VARFORGE_AWS_TIMEOUT_MS', DEFAULT_TIMEOUT_MILLISECONDS);
  return {
    ...(endpoint && { endpoint }),
    ...(region && { region }),
    // A local S3 server has no DNS name for each bucket.
    forcePathStyle: Boolean(endpoint),
    requestHandler: { connectionTimeout: timeout, socketTimeout: timeout },
  };
}

/**
 * Turns the failure of an SDK call into `forbidden` or `unavailable`. Catch the failures that you expect inside `call`.
 * @param purpose Completes "could not ...", such as `read s3://bucket/key`.
 */
export async function callAws<T>(purpose: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw error instanceof Error && !(error instanceof Signal) ? awsFailure(purpose, error) : error;
  }
}

export function httpStatusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } } | undefined)?.$metadata?.httpStatusCode;
}

/** AWS refused a call. */
export class AwsRefusal extends VarforgeError {}

const ownRole = new AsyncLocalStorage<true>();

/** Runs a deployed function's work. What AWS refuses its role is a fault of the deployment, and not of the caller. */
export function underOwnRole<T>(work: () => T): T {
  return ownRole.run(true, work);
}

const REFUSAL = /AccessDenied|Unauthorized|AuthFailure|UnrecognizedClient|Signature|ExpiredToken|CredentialsProvider/;
const MISSING_RESOURCE = /^(NoSuchBucket|ResourceNotFoundException)$/;

function awsFailure(purpose: string, error: Error): VarforgeError {
  const cause = error.name === 'TimeoutError' ? 'the service did not answer in time' : describe(error);
  const message = `could not ${purpose}: ${cause}`;
  if (httpStatusOf(error) === 403 || REFUSAL.test(error.name)) {
    return ownRole.getStore()
      ? new AwsRefusal('unavailable', message, { hint: "The function's own role was refused. Check the deployment." })
      : new AwsRefusal('forbidden', message, { hint: 'Check the AWS credentials and their IAM policy.' });
  }
  const hint = MISSING_RESOURCE.test(error.name)
    ? 'Check the name and the region. `varforge bootstrap` creates the bucket and table on local servers.'
    : undefined;
  return new VarforgeError('unavailable', message, { hint });
}

function describe(error: NodeJS.ErrnoException): string {
  // A refused connection to a name with several addresses has a code but no message.
  if (!error.message) return error.code ?? error.name;
  return error.name === 'Error' ? error.message : `${error.message} (${error.name})`;
}
