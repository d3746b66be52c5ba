import type { Limits } from '../../diagnostics/limits.js';
import type { FactSource, RefreshSetup } from '../../facts/source.js';
import { type Environment, requiredSetting } from '../environment.js';
import { refreshTargets, type SourceSettings, sourceName } from './refresh-targets.js';

export interface RefreshContext {
  readonly environment: Environment;
  readonly limits: Limits;
  /** The name that the project's facts are stored under. */
  readonly project: string;
  readonly scope: string;
}

/** For a `Backend`. A scope that `VARFORGE_REFRESH` gives no sources has its drop folder. */
export async function refreshSetup(context: RefreshContext): Promise<RefreshSetup> {
  const target = refreshTargets(context.environment).find(
    ({ project, factScope }) => project === context.project && factScope === context.scope,
  );
  const sources = new Map<string, FactSource>();
  for (const settings of target?.sources ?? [{ type: 'drop' }]) {
    // Opened late, so that a source that cannot be opened fails alone.
    sources.set(sourceName(settings), {
      deliveries: async (hosts) => (await openSource(settings, context)).deliveries(hosts),
    });
  }
  return { inventory: target?.inventory, dropFacts: target?.dropFacts, keepFacts: target?.keepFacts, sources };
}

/** Each SDK client is loaded only if a source needs it. EC2's is large: keep this file out of `compile` and `http`. */
async function openSource(settings: SourceSettings, context: RefreshContext): Promise<FactSource> {
  if (settings.type === 'drop') return openDropFolder(settings.prefix, context);
  const environment = { ...context.environment, ...(settings.region && { AWS_REGION: settings.region }) };
  if (settings.type === 'ec2') {
    const { Ec2Source, ec2Client } = await import('./ec2-source.js');
    return new Ec2Source(ec2Client(environment), settings.filters);
  }
  const { SsmSource, ssmClient } = await import('./ssm-source.js');
  return new SsmSource(ssmClient(environment), settings.filters);
}

async function openDropFolder(prefix: string | undefined, context: RefreshContext): Promise<FactSource> {
  const { environment, limits, project, scope } = context;
  const [{ DropFolder }, { Bucket, s3Client }] = await Promise.all([
    import('./drop-folder.js'),
    import('../s3/bucket.js'),
  ]);
  const bucket = new Bucket(s3Client(environment), requiredSetting(environment, 'VARFORGE_BUCKET'));
  // Escaped, so that one scope's folder is never inside another's.
  const folder = `facts/${[project, scope].map((name) => name.replace(/[%/]/g, encodeURIComponent)).join('/')}/`;
  return new DropFolder({ bucket, folder, prefix, maxBytes: limits.fileBytes });
}
