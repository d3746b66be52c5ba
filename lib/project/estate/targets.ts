import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { matchesWildcard } from '../../python/fnmatch.js';
import type { Project } from '../project.js';
import { findInventories, findPlaybooks, type Playbooks } from './discovery.js';
import { reviewSettings, type TargetEntry, type WrittenName } from './settings.js';

/** One way in which `ansible-playbook` is called. Paths are relative to the project. */
export interface Target extends Pick<TargetEntry, 'limit' | 'extraVars' | 'extraVarsFiles'> {
  /** Without one, only the inventory's variables are reviewed. */
  readonly playbook: string | undefined;
  /** Without any, those of ansible.cfg are read. */
  readonly inventory: readonly string[] | undefined;
  /** Set where the playbook was found by a search, so that nobody has said what it must be given. */
  readonly isDiscovered: boolean;
}

/** The fields of a request that choose its targets. */
export interface TargetChoice {
  readonly playbook?: string | undefined;
  readonly playbooks?: readonly string[] | undefined;
  readonly all?: boolean | undefined;
  readonly inventory?: readonly string[] | undefined;
  readonly inventoryFiles?: readonly unknown[] | undefined;
}

const NOTHING_GIVEN: TargetEntry = {
  playbooks: [],
  inventory: [],
  limit: undefined,
  extraVars: undefined,
  extraVarsFiles: [],
};

function covers(pattern: string, path: string): boolean {
  const plain = posix.normalize(pattern).replace(/\/$/, '');
  return path === plain || matchesWildcard(path, plain) || matchesWildcard(path, `${plain}/*`);
}

class TargetFinder {
  constructor(
    private readonly project: Project,
    private readonly choice: TargetChoice,
  ) {}

  /** Those that varforge.yml lists. */
  listed(): Target[] {
    return reviewSettings(this.project).targets.flatMap((entry) => {
      for (const file of [...entry.inventory, ...entry.extraVarsFiles])
        if (!file.name.includes(',')) this.#insistOn(file);
      const playbooks = entry.playbooks.flatMap((pattern) => this.#matching(pattern));
      return (playbooks.length > 0 ? playbooks : this.#found().outermost).map((path) => this.target(path, entry));
    });
  }

  discovered(): Target[] {
    const { project } = this;
    const playbooks = this.#found().outermost;
    if (playbooks.length === 0) {
      const hint = 'Name the folder that holds ansible.cfg with -C, or list the playbooks in varforge.yml.';
      throw new VarforgeError('not-found', 'the project has no playbook', { hint });
    }
    const stages = this.namesInventory || project.config.isSet('DEFAULT_HOST_LIST') ? [] : findInventories(project);
    return (stages.length > 0 ? stages.map((stage) => [stage]) : [undefined]).flatMap((inventory) =>
      playbooks.map((path) => ({ ...this.target(path), inventory, isDiscovered: true })),
    );
  }

  get namesInventory(): boolean {
    return Boolean(this.choice.inventory?.length || this.choice.inventoryFiles?.length);
  }

  target(playbook: string | undefined, entry = NOTHING_GIVEN): Target {
    const { limit, extraVars, extraVarsFiles } = entry;
    const inventory = entry.inventory.length > 0 ? entry.inventory.map(({ name }) => name) : undefined;
    return { playbook, inventory, limit, extraVars, extraVarsFiles, isDiscovered: false };
  }

  /** An inventory that the request names picks the targets that have it, and else replaces that of the first. */
  within(targets: readonly Target[]): Target[] {
    if (!this.namesInventory) return [...targets];
    const spelt = (sources: readonly string[] = []): string => sources.map((each) => this.project.resolve(each)).join();
    const same = targets.filter(({ inventory }) => inventory && spelt(inventory) === spelt(this.choice.inventory));
    if (same.length > 0) return same;
    return targets.filter(({ playbook }, index) => targets.findIndex((other) => other.playbook === playbook) === index);
  }

  #found(): Playbooks {
    const { project } = this;
    const { exclude } = reviewSettings(project);
    return project.keep('playbooks', () =>
      findPlaybooks(project, (path) => exclude.some(({ name }) => covers(name, path))),
    );
  }

  #matching(pattern: WrittenName): string[] {
    const { project } = this;
    const path = project.resolve(pattern.name);
    if (project.files.kind(path) === 'file') return [project.relative(path)];
    const matched = this.#found().all.filter((playbook) => covers(pattern.name, playbook));
    if (matched.length > 0) return matched;
    const hint = didYouMean(pattern.name, this.#found().all);
    throw new VarforgeError('not-found', `no playbook matches '${pattern.name}'`, { source: pattern.source, hint });
  }

  #insistOn({ name, source }: WrittenName): void {
    const { files } = this.project;
    const path = this.project.resolve(name);
    if (files.kind(path)) return;
    const hint = didYouMean(posix.basename(path), files.list(posix.dirname(path)));
    throw new VarforgeError('not-found', `the project has no '${name}'`, { source, hint });
  }
}

/** What a `check` or a `diff` covers. A playbook that varforge.yml lists is reviewed in each way that it lists. */
export function targetsOf(project: Project, choice: TargetChoice): Target[] {
  const named = [...new Set([choice.playbook ?? [], choice.playbooks ?? []].flat())];
  if (choice.all && named.length > 0)
    throw new VarforgeError('bad-request', "'all' finds the playbooks, so none can be named with it");
  const finder = new TargetFinder(project, choice);
  if (!choice.all && named.length === 0) return [finder.target(undefined)];
  const listed = finder.listed();
  if (choice.all) return listed.length > 0 ? finder.within(listed) : finder.discovered();
  return named.flatMap((name) => {
    const own = listed.filter(({ playbook }) => playbook === project.relative(project.resolve(name)));
    return own.length > 0 ? finder.within(own) : [finder.target(name)];
  });
}
