import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { NO_NEEDS } from '../diagnostics/unknown.js';
import { hasRead, SECRET } from '../eval/marks.js';
import { TemplateEnvironment } from '../eval/secrets/environment.js';
import type { Circumstances, Session } from '../eval/session.js';
import { addProviso } from '../eval/session.js';
import { SharedResults } from '../eval/sharing/shared-results.js';
import { answerTo } from '../eval/unknown/answers.js';
import type { ProjectFiles } from '../formats/project-files.js';
import { constructedEvaluator } from '../hosts/constructed.js';
import { type FactSupply, Fleet, type RunOptions } from '../hosts/fleet.js';
import type { Assumption } from '../project/estate/settings.js';
import type { List } from '../project/inventory/index.js';
import { Project } from '../project/project.js';
import { PythonPlugins } from '../project/python-plugins.js';
import { extraVariablesOf } from './extra-variables.js';
import { openInventory } from './open-inventory.js';
import { type Call, dictField } from './protocol/call.js';
import { withAssumedFacts } from './target-fleet.js';

export type CompilingOperation = 'inventory' | 'vars' | 'render' | 'plan' | 'explain' | 'check' | 'diff';

/** What a fleet needs beyond the request and the files. */
export interface Provisions {
  readonly facts: FactSupply;
  readonly list: List;
  readonly circumstances: Circumstances;
  readonly vaultPasswords: readonly string[];
  readonly allowsReveal: boolean;
  readonly sharesNothing: boolean | undefined;
  warn(warning: Diagnostic): void;
}

function isLegacy(asked: string | undefined, { config }: Project): boolean {
  const dialect = asked ?? config.raw('varforge', 'dialect') ?? 'ansible';
  if (dialect === 'ansible' || dialect === 'legacy') return dialect === 'legacy';
  throw new VarforgeError('syntax', `in ansible.cfg, dialect must be ansible or legacy, not '${dialect}'`);
}

function sessionOf(call: Call<CompilingOperation>, project: Project, provisions: Provisions): Session {
  const { request } = call;
  const answers = dictField(call, 'answers');
  const plugins = new PythonPlugins(project);
  if (request.playbook === undefined) plugins.addBeside(project.files.root);
  return {
    project,
    plugins,
    env: new TemplateEnvironment(project.config.env, request.secretEnv ?? [], answers),
    answers,
    circumstances: provisions.circumstances,
    mergesHashes: project.config.get('DEFAULT_HASH_BEHAVIOUR') === 'merge',
    isLegacy: isLegacy(request.dialect, project),
    allowsBrokenConditionals: request.allowBrokenConditionals ?? project.config.get('ALLOW_BROKEN_CONDITIONALS'),
    reveal: request.reveal ?? false,
    allowsReveal: provisions.allowsReveal,
    proviso: { flow: NO_NEEDS, variables: NO_NEEDS, roster: NO_NEEDS },
    inlineSecrets: new Set(),
    secretTexts: new Set(),
    shared: provisions.sharesNothing ? undefined : new SharedResults(),
  };
}

function optionsOf(call: Call<CompilingOperation>, project: Project): RunOptions {
  const { request } = call;
  const { config } = project;
  const listed = (configured: readonly string[], asked: readonly string[] = []): string[] =>
    [...new Set([...configured, ...asked].flatMap((tags) => tags.split(',').map((tag) => tag.trim())))].filter(Boolean);
  const tags = listed(config.get('TAGS_RUN'), 'tags' in request ? request.tags : []);
  return {
    extraVariables: extraVariablesOf(request.extraVarsFiles ?? [], dictField(call, 'extraVars'), project),
    limit: request.op === 'plan' || request.op === 'check' || request.op === 'diff' ? request.hosts : undefined,
    tags: tags.length > 0 ? tags : ['all'],
    skipTags: listed(config.get('TAGS_SKIP'), 'skipTags' in request ? request.skipTags : []),
  };
}

export function envOf(call: Call<CompilingOperation>): Map<string, string> {
  return new Map(dictField(call, 'env').entries() as [string, string][]);
}

export function projectOf(call: Call<CompilingOperation>, files: ProjectFiles, provisions: Provisions): Project {
  return new Project(files, provisions.vaultPasswords, provisions.warn, envOf(call));
}

/** @param assumptions Facts that varforge.yml takes for granted. */
export function openFleet(
  call: Call<CompilingOperation>,
  project: Project,
  provisions: Provisions,
  assumptions: readonly Assumption[] = [],
): Fleet {
  const session = sessionOf(call, project, provisions);
  project.unopened.ask = (need) => answerTo(need, session, hasRead(SECRET));
  const options = optionsOf(call, project);
  const evaluate = constructedEvaluator(session, provisions.facts, options.extraVariables);
  const inventory = openInventory(
    call.request,
    session,
    { evaluate, list: provisions.list },
    provisions.vaultPasswords,
  );
  addProviso(session, 'variables', inventory.unopened);
  for (const need of inventory.unopened) {
    const source = 'source' in need ? need.source : undefined;
    project.warn({ code: 'vault', message: 'this inventory source cannot be opened, so hosts may be missing', source });
  }
  return new Fleet(session, inventory, withAssumedFacts(provisions.facts, assumptions, inventory), options);
}
