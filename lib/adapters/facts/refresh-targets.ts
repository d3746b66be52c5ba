import * as z from 'zod/mini';
import { VarforgeError } from '../../diagnostics/errors.js';
import { DEFAULT_FACT_SCOPE } from '../../service/fact-address.js';
import type { Environment } from '../environment.js';

const names = z.array(z.string());

const SOURCE = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('drop'), name: z.optional(z.string()), prefix: z.optional(z.string()) }),
  z.strictObject({
    type: z.enum(['ec2', 'ssm']),
    name: z.optional(z.string()),
    region: z.optional(z.string()),
    filters: z.optional(z.record(z.string(), names)),
  }),
]);

const TARGET = z.strictObject({
  project: z.string(),
  factScope: z._default(z.string(), DEFAULT_FACT_SCOPE),
  inventory: z.optional(names),
  dropFacts: z.optional(names),
  keepFacts: z.optional(names),
  sources: z.optional(z.array(SOURCE)),
});

export type SourceSettings = z.infer<typeof SOURCE>;
export type RefreshTarget = z.infer<typeof TARGET>;

/** The projects and scopes in `VARFORGE_REFRESH`. */
export function refreshTargets(environment: Environment): RefreshTarget[] {
  const checked = z.array(TARGET).safeParse(settingJson(environment.VARFORGE_REFRESH || '[]'));
  if (!checked.success) throw badSetting(describeIssue(checked.error.issues[0] as z.core.$ZodIssue));
  const targets = checked.data;
  refuseRepeats(targets.map(({ project, factScope }) => `the scope '${factScope}' of '${project}'`));
  for (const { project, sources = [] } of targets) {
    refuseRepeats(sources.map((source) => `the source name '${sourceName(source)}' in '${project}'`));
  }
  return targets;
}

export function sourceName({ name, type }: SourceSettings): string {
  return name ?? type;
}

function settingJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badSetting((error as SyntaxError).message);
  }
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const place = issue.path.length > 0 ? `'${issue.path.join('.')}'` : 'it';
  if (issue.code === 'unrecognized_keys') return `${place} has no field '${issue.keys[0]}'`;
  if (issue.code === 'invalid_type') return `${place} must be of type ${issue.expected}`;
  return `${place} must be drop, ec2 or ssm`;
}

function refuseRepeats(descriptions: readonly string[]): void {
  const repeated = descriptions.find((description, index) => descriptions.indexOf(description) < index);
  if (repeated) throw badSetting(`${repeated} is given twice`);
}

function badSetting(cause: string): VarforgeError {
  return new VarforgeError('bad-request', `VARFORGE_REFRESH is not valid: ${cause}`, { hint: 'See docs/facts.md.' });
}
