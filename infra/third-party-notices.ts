import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)(?:[-._]|$)/i;
const RULE = '='.repeat(80);

interface BundledPackage {
  /** With its version. */
  readonly name: string;
  readonly licence: string;
  readonly author: string | undefined;
  /** Its licence and notice files. */
  readonly texts: readonly string[];
}

/** A package that was read but shaken out whole is not among them. */
function packageFolders(metafiles: readonly Metafile[]): Set<string> {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap((each) => Object.entries(each.inputs)),
  );
  return new Set(inputs.flatMap(([path, { bytesInOutput }]) => (bytesInOutput > 0 && PACKAGE_FOLDER.exec(path)) || []));
}

function readPackage(folder: string): BundledPackage {
  const { name, version, license, licenses, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return {
    name: `${name} ${version}`,
    licence: license ?? licenses?.[0]?.type ?? 'see below',
    author: author?.name ?? author,
    texts,
  };
}

/** Apache's licence is the same for everyone, so a package that ships without it can borrow the text. */
function textOf({ licence, author, texts }: BundledPackage, all: readonly BundledPackage[]): string {
  const lender =
    licence === 'Apache-2.0' ? all.find((other) => other.licence === licence && other.texts[0]) : undefined;
  const reference = `No licence file is shipped. The terms are at https://spdx.org/licenses/${licence}.html`;
  return (
    texts.join('\n\n') || lender?.texts[0] || [author && `Author: ${author}`, reference].filter(Boolean).join('\n')
  );
}

/**
 * The licences of the packages in a bundle. Those with the same text share one copy of it.
 * @param root The folder from which the metafiles' paths start.
 */
export function thirdPartyNotices(root: string, metafiles: readonly Metafile[]): string {
  const packages = [...packageFolders(metafiles)].sort().map((folder) => readPackage(join(root, folder)));
  const byText = new Map<string, Set<string>>();
  for (const each of packages) {
    const text = textOf(each, packages);
    byText.set(text, (byText.get(text) ?? new Set()).add(`${each.name} (${each.licence})`));
  }
  const sections = Array.from(byText, ([text, names]) => [RULE, ...names, RULE, '', text].join('\n'));
  return `${['Varforge holds code from the packages below, under their own licences.', ...sections].join('\n\n')}\n`;
}
