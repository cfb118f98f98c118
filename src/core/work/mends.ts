// What commit hooks changed in the scratch copy, and doing the same to the checkout's files.
import { join } from 'node:path';
import { attempt } from '../../base/errors.js';
import { type Content, differences } from '../../git/trees.js';
import type { Journal } from '../../journal/journal.js';
import { lineEndOf } from '../../journal/lines.js';
import { whyNotWritable, writeVersion } from '../../journal/restoring.js';
import { carryOver } from '../../journal/shares.js';
import { readVersion, type Version, versionOf } from '../../journal/versions.js';
import { contentOf, textLines, versionsInGit } from './contents.js';

/** A file before and after the hooks. */
export interface Mend {
  before: Version | undefined;
  after: Version | undefined;
}

/** By path. */
export async function mendsBetween(top: string, tree: string, mendedTree: string): Promise<Map<string, Mend>> {
  const { before, after } = await differences(top, tree, mendedTree);
  const [was, is] = await Promise.all([versionsInGit(top, before), versionsInGit(top, after)]);
  return new Map([...after.keys()].map((path) => [path, { before: was.get(path), after: is.get(path) }]));
}

/** These files as the hooks have left them in the copy, staged or not. */
export function filesIn(copy: string, paths: string[]): Map<string, Content> {
  return new Map(
    paths.flatMap((path): [string, Content][] => {
      const now = attempt(() => readVersion(join(copy, path)));
      return now?.bytes ? [[path, { bytes: now.bytes, mode: now.mode }]] : [];
    }),
  );
}

/** Under `autocrlf` a file may have other line endings than git gave to the hooks, and it keeps its own. */
export function withMend({ before, after }: Mend, lines: string[]): string[] {
  const [was, is, ending] = [textLines(before), textLines(after), lineEndOf(lines)];
  if (lineEndOf(was) === ending) return carryOver(was, is, lines);
  const converted = (texts: string[]): string[] => texts.map((text) => text.replace(/\r?\n$/, ending));
  return carryOver(converted(was), converted(is), lines);
}

/** Returns the paths that it has changed. A file that cannot be written stays as it is. */
export function mendFiles(journal: Journal, mends: Map<string, Mend>): string[] {
  return [...mends].flatMap(([path, mend]) => {
    const file = join(journal.top, path);
    const write = (): string[] => {
      const now = readVersion(file);
      const lines = withMend(mend, textLines(now));
      if (lines.join('') === textLines(now).join('') || whyNotWritable(journal.top, file)) return [];
      const content = contentOf(journal, path, lines, [now, mend.after]);
      writeVersion(journal.top, file, content && versionOf(content.bytes, content.mode));
      return [path];
    };
    return attempt(write) ?? [];
  });
}
