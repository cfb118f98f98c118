// The bytes of the files that hold the selected work: as git has them, as they were recorded, and with that work alone.
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { visible } from '../../base/text.js';
import type { Content, Entries } from '../../git/trees.js';
import type { Journal } from '../../journal/journal.js';
import { digestIn, headerOf, isHeader, isOpaque, joinLines, opaqueOf } from '../../journal/lines.js';
import { headWith } from '../../journal/shares.js';
import { linesOf, modeOf, readVersion, type Version, versionsOf } from '../../journal/versions.js';
import type { Selection, Share } from './selection.js';

/** As much as git's output may hold at once. */
const LARGEST_BLOB = 24 * 1024 * 1024;

export const versionsInGit = (top: string, entries: Entries): Promise<Map<string, Version | undefined>> =>
  versionsOf(top, entries, LARGEST_BLOB);

export const headsOf = (top: string, shares: Share[]): Promise<Map<string, Version | undefined>> =>
  versionsInGit(top, new Map(shares.map(({ path, head }) => [path, head])));

const lacksCopy = (path: string): Refusal =>
  new Refusal(
    'not-found',
    visible(`There is no copy of that version of ${path}: it is too large, or copies are turned off.`),
    'Nothing was changed. Use git for that file, and name the others.',
  );

/** Lines as a file. `known` are versions that an opaque line may stand for, besides the journal's copies. */
export function contentOf(
  { tables }: Journal,
  path: string,
  lines: string[],
  known: (Version | undefined)[] = [],
): Content {
  const content = lines.filter((line) => !isHeader(line));
  const header = lines.findLast(isHeader) ?? (content.length > 0 ? headerOf('file') : undefined);
  if (header === undefined) return undefined;
  const usual = [0o100644, 0o100755, 0o120000].find((mode) => headerOf(modeOf(mode)) === header) ?? 0o100644;
  const mode = known.find((one) => one && modeOf(one.mode) === modeOf(usual))?.mode ?? usual;
  const opaque = content.findLast(isOpaque);
  if (!opaque) return { bytes: Buffer.from(joinLines(content), 'latin1'), mode };
  const bytes = known.find((one) => one && opaqueOf(one.digest) === opaque)?.bytes ?? tables.blob(digestIn(opaque));
  if (!bytes || content.length > 1) throw lacksCopy(path);
  return { bytes, mode };
}

/** The whole file as the look found it. */
export function asRecorded({ top, tables }: Journal, { path, digest, mode }: Share): Content {
  if (digest === '') return undefined;
  const now = tables.hasBlob(digest) ? undefined : readVersion(join(top, path), undefined, Infinity);
  const bytes = tables.blob(digest) ?? (now?.digest === digest ? now.bytes : undefined);
  if (!bytes) throw lacksCopy(path);
  return { bytes, mode };
}

/** Each file as HEAD has it, with the selected work alone. */
export async function filesWithWork({ journal, shares, counts }: Selection): Promise<Map<string, Content>> {
  const heads = await headsOf(
    journal.top,
    shares.filter(({ isWhole }) => !isWhole),
  );
  return new Map(
    shares.map((share) => {
      const [{ path, weave, isWhole }, head] = [share, heads.get(share.path)];
      return [
        path,
        isWhole
          ? asRecorded(journal, share)
          : contentOf(journal, path, headWith(weave, counts, textLines(head)), [head]),
      ];
    }),
  );
}

export const textLines = (version: Version | undefined): string[] => linesOf(version, true);
