import { posix } from 'node:path';
import { lastPart } from '../../../formats/plugin-names.js';
import { isInside } from '../../../formats/project-files.js';
import { searchableText } from '../../../project/estate/walk.js';
import type { Project } from '../../../project/project.js';
import { namesRegisteredIn } from '../../../project/python-plugins.js';
import type { Uncompared } from '../../responses.js';
import type { BlindSpot } from '../blind-spots.js';
import type { Coverage } from './coverage.js';
import { bringsUnseenTasks } from './file-reach.js';
import { openJinjaOf, wordsIn } from './words.js';

const BESIDE = /^(.*)\/(library|module_utils|[a-z]+_plugins)\//;
const IN_COLLECTION = /^(.*)\/plugins\/(modules|\w+_utils|[a-z]+)\//;
/** The keys of ansible.cfg that name folders of code. */
const CONFIGURED = [
  'library',
  'module_utils',
  ...'action become cache connection filter inventory lookup strategy test vars'
    .split(' ')
    .map((kind) => `${kind}_plugins`),
];
const NOT_CODE = /\.(?:md|rst|txt|pyc)$|\/\.[^/]+$/;

interface CodeFile {
  /** `module`, `filter`, `module_utils` and so on. */
  readonly kind: string;
  /** The playbook's or role's folder that Ansible must read to find it. */
  readonly beside: string | undefined;
}

function kindOf(folder: string): string {
  return /^(?:library|modules)$/.test(folder) ? 'module' : folder.replace(/_plugins$/, '');
}

function codeFileAt(path: string, project: Project): CodeFile | undefined {
  const { config, files } = project;
  if (NOT_CODE.test(path)) return undefined;
  const configured = CONFIGURED.find((key) =>
    config
      .raw('defaults', key)
      ?.split(':')
      .some((folder) => isInside(files.realPath(project.resolve(folder.trim())), path)),
  );
  const [, collection, part] = IN_COLLECTION.exec(path) ?? [];
  const isCollection =
    collection !== undefined &&
    ['galaxy.yml', 'MANIFEST.json', 'meta/runtime.yml'].some((name) => files.kind(`${collection}/${name}`));
  const [, beside, folder] = BESIDE.exec(path) ?? [];
  const found = configured ?? (isCollection ? part : folder);
  return found === undefined
    ? undefined
    : { kind: kindOf(found), beside: configured || isCollection ? undefined : beside };
}

/** Tells whether a changed file is a module or plugin that may have a say in what a host gets. */
export class PluginUse {
  #words: Map<BlindSpot, Set<string>> | undefined;

  /** @param ofVariables The plugins that the inventory's variables wait for. */
  constructor(
    private readonly projects: readonly Project[],
    private readonly coverages: readonly Coverage[],
    private readonly ofVariables: ReadonlySet<string>,
  ) {}

  of(path: string): Uncompared | undefined {
    const code = this.projects.map((project) => codeFileAt(path, project)).find(Boolean);
    if (!code || /^(?:callback|doc)/.test(code.kind)) return undefined;
    const { kind, beside } = code;
    const { files } = this.projects[0] as Project;
    const finds = ({ folders }: Coverage): boolean =>
      beside === undefined ||
      [...folders].some(
        (folder) =>
          folder === beside ||
          isInside(files.realPath(`${folder}/${posix.relative(beside, path).split('/')[0]}`), path),
      );
    const coverages = this.coverages.filter(finds);
    if (coverages.length === 0 && beside !== undefined && (beside !== files.root || this.coverages.length > 0))
      return undefined;
    const reason = `it is ${kind === 'module' ? 'a module' : kind.endsWith('_utils') ? 'code for modules or plugins' : `a ${kind} plugin`}, and code is not compared`;
    const names = this.#namesIn(path, kind);
    if (!names || this.coverages.length === 0 || names.some((name) => this.ofVariables.has(name))) return { reason };
    const uses = (spot: BlindSpot): boolean =>
      bringsUnseenTasks(spot) || names.some((name) => this.#wordsOf(spot).has(name));
    const spots = coverages.flatMap(({ spots, blindSpots }) =>
      /^(?:module|action)$/.test(kind)
        ? [...(blindSpots.actions.get(names[0] as string) ?? []), ...spots.filter(bringsUnseenTasks)]
        : spots.filter(uses),
    );
    return spots.length > 0 ? { reason, hosts: spots.flatMap(({ hosts }) => [...hosts]) } : undefined;
  }

  /** The names under which a playbook uses the file. Nothing where it may be used without being named. */
  #namesIn(path: string, kind: string): string[] | undefined {
    const texts = this.projects.map(({ files }) => searchableText(files, path));
    const stem = posix.basename(path).replace(/\.\w+$/, '');
    if (kind === 'module') return [stem];
    if (kind === 'action' || kind === 'lookup')
      return texts.some((text) => /\b(?:Action|Lookup)Module\b/.test(text)) ? [stem] : undefined;
    if (kind !== 'filter' && kind !== 'test') return undefined;
    const tables = texts.map(namesRegisteredIn);
    const names = tables.flatMap((table) => table.names);
    return names.length > 0 && tables.every(({ areAll }) => areAll) ? names : undefined;
  }

  #wordsOf(spot: BlindSpot): Set<string> {
    this.#words ??= new Map();
    const needed = Array.from(spot.needs.values(), (need) => ('name' in need ? lastPart(need.name) : ''));
    const words = this.#words.get(spot) ?? wordsIn([...openJinjaOf(spot), ...needed]);
    this.#words.set(spot, words);
    return words;
  }
}
