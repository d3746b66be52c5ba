import * as z from 'zod/mini';

const names = z.array(z.string());

/** Free-form data. The schema checks only its outline; the engine reads it from the lossless parse of the request. */
const data = z.record(z.string(), z.unknown());

function described<T extends z.ZodMiniType>(schema: T, description: string): T {
  return schema.check(z.describe(description));
}

function optional<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return described(z.optional(schema), description);
}

const factsByHost = z.record(z.string(), data);

const project = {
  project: described(z.string(), 'A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.'),
  factScope: optional(z.string(), 'Keeps apart the facts of equal host names in one project. Default `default`.'),
  resultUrl: optional(z.boolean(), 'On Lambda, always put the answer in S3 and return `{resultUrl}`.'),
};

const compilation = {
  ...project,
  inventory: optional(names, 'Inventory sources, relative to the project. Default: from ansible.cfg.'),
  inventoryFiles: optional(
    z.array(z.strictObject({ name: z.string(), text: z.string() })),
    'Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.',
  ),
  listingId: optional(z.string(), 'Requests with the same id see the same listing of an `aws_ec2` inventory.'),
  hosts: optional(z.string(), 'A host pattern, default `all`. For `plan` and `check` it is `--limit`.'),
  playbook: optional(z.string(), 'The playbook, relative to the project.'),
  play: optional(z.int().check(z.nonnegative()), 'The index of the play whose context is added. Default 0.'),
  extraVars: optional(data, 'As `-e`.'),
  extraVarsFiles: optional(
    z.array(z.strictObject({ name: z.string(), text: z.string() })),
    'As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`.',
  ),
  facts: optional(factsByHost, 'Facts by host, used in place of cached ones and not stored.'),
  env: optional(z.record(z.string(), z.string()), "All that `lookup('env')` sees."),
  secretEnv: optional(names, 'Names in `env` whose values are secret. One that `env` lacks is unknown.'),
  now: optional(z.union([z.string(), z.number()]), 'The clock: ISO 8601 text, or seconds since the epoch.'),
  seed: optional(z.union([z.string(), z.number()]), 'The source of unseeded randomness.'),
  vaultPasswords: optional(names, 'Passwords to try on vault files and values.'),
  reveal: optional(z.boolean(), 'Show secrets in clear.'),
  dialect: optional(z.enum(['ansible', 'legacy']), '`legacy` expands `$name` references.'),
  allowBrokenConditionals: optional(z.boolean(), "As Ansible's `allow_broken_conditionals`."),
  answers: optional(data, 'Values for deferred lookups, plugins and prompts, by the `key` of their need.'),
};

const shard = optional(
  z.strictObject({ index: z.int().check(z.nonnegative()), count: z.int().check(z.positive()) }),
  'Answer only this part of the hosts. The shards together equal the whole.',
);

const resultEntry = z.strictObject({
  id: z.optional(z.string()),
  host: z.optional(z.string()),
  source: z.optional(z.string()),
  action: z.optional(z.string()),
  register: z.optional(z.string()),
  result: data,
});

const run = {
  tags: optional(names, 'As `--tags`.'),
  skipTags: optional(names, 'As `--skip-tags`.'),
  results: optional(z.array(resultEntry), 'Module results. The first entry whose fields match a payload is used.'),
};

/** What `check` and `diff` take in place of one `playbook`. */
const estate = {
  playbooks: optional(names, 'Several playbooks, relative to the project.'),
  all: optional(z.boolean(), 'The targets of varforge.yml, or else every playbook that the project has.'),
};

const saveFacts = optional(z.boolean(), 'Once the plan is complete, write the facts that it set to the cache.');
const machines = {
  inventory: optional(names, 'Inventory sources, which say what machine each host name stands for.'),
  inventoryFiles: compilation.inventoryFiles,
};

const hostNames = described(names, 'Inventory host names.');

const runId = z.string().check(z.regex(/^[\w.:-]{1,128}$/));
const maxPayloads = optional(
  z.int().check(z.positive()),
  'The most payloads that `next` may hold. The rest come later.',
);

/** Nothing that opens a secret is stored with a run, so each call carries it. */
const runCall = {
  project: project.project,
  resultUrl: project.resultUrl,
  runId: described(runId, 'From the answer of `run.start`.'),
  vaultPasswords: compilation.vaultPasswords,
  env: optional(z.record(z.string(), z.string()), "The values of the start's `secretEnv`."),
  reveal: compilation.reveal,
};

/** One schema for each operation. Validation, the library's types and the OpenAPI document all come from here. */
export const REQUEST_SCHEMAS = {
  inventory: z.strictObject({ op: z.literal('inventory'), ...compilation }),
  vars: z.strictObject({
    op: z.literal('vars'),
    ...compilation,
    shard,
    names: optional(names, 'Only these variables. Facts and magic variables appear only when named.'),
    delegateTo: optional(z.string(), "A template. Adds each host's entry of `ansible_delegated_vars`."),
  }),
  render: z.strictObject({
    op: z.literal('render'),
    ...compilation,
    shard,
    templates: described(names, 'Each is read as a YAML value would be.'),
  }),
  plan: z.strictObject({
    op: z.literal('plan'),
    ...compilation,
    ...run,
    playbook: described(z.string(), 'The playbook, relative to the project.'),
    saveFacts,
  }),
  explain: z.strictObject({
    op: z.literal('explain'),
    ...compilation,
    ...run,
    name: described(z.string(), 'The variable.'),
    task: optional(z.string(), 'A task as `path:line`. Explains the variable as that task sees it.'),
  }),
  check: z.strictObject({
    op: z.literal('check'),
    ...compilation,
    ...run,
    ...estate,
    since: optional(z.string(), 'A project or revision. What it already had is not reported.'),
  }),
  diff: z.strictObject({
    op: z.literal('diff'),
    ...compilation,
    ...run,
    ...estate,
    shard,
    base: described(z.string(), 'The project or revision to compare with.'),
  }),
  'run.start': z.strictObject({
    op: z.literal('run.start'),
    ...compilation,
    tags: run.tags,
    skipTags: run.skipTags,
    playbook: described(z.string(), 'The playbook, relative to the project.'),
    saveFacts: optional(z.boolean(), 'Write facts to the cache as their results arrive.'),
    runId: optional(runId, 'Makes a repeated start harmless. Default: a new one.'),
    maxPayloads,
  }),
  'run.next': z.strictObject({
    op: z.literal('run.next'),
    ...runCall,
    results: optional(
      z.array(z.strictObject({ id: z.string(), result: data })),
      'Module results, by the `id` of their payload.',
    ),
    answers: optional(data, "Values by the `key` of one of the run's needs."),
    maxPayloads,
  }),
  'run.get': z.strictObject({ op: z.literal('run.get'), ...runCall, maxPayloads }),
  'run.file': z.strictObject({
    op: z.literal('run.file'),
    ...runCall,
    path: described(z.string(), "From a payload's `files`."),
    sha256: optional(z.string(), 'Tells apart a vault file that is sent both decrypted and as it is.'),
  }),
  'facts.set': z.strictObject({
    op: z.literal('facts.set'),
    ...project,
    ...machines,
    facts: described(factsByHost, "Facts by host. Top-level keys are merged into each host's cached facts."),
    replace: optional(z.boolean(), 'Drop the cached facts instead of merging into them.'),
  }),
  'facts.get': z.strictObject({ op: z.literal('facts.get'), ...project, ...machines, hostNames }),
  'facts.delete': z.strictObject({ op: z.literal('facts.delete'), ...project, ...machines, hostNames }),
  'facts.list': z.strictObject({ op: z.literal('facts.list'), ...project }),
  'facts.refresh': z.strictObject({
    op: z.literal('facts.refresh'),
    ...project,
    inventory: compilation.inventory,
    inventoryFiles: compilation.inventoryFiles,
  }),
};

export type Operation = keyof typeof REQUEST_SCHEMAS;
export type RequestOf<Op extends Operation> = z.infer<(typeof REQUEST_SCHEMAS)[Op]>;
export type Request = RequestOf<Operation>;

export const OPERATIONS = Object.keys(REQUEST_SCHEMAS) as Operation[];

export function isRunOperation(op: Operation): boolean {
  return op.startsWith('run.');
}
