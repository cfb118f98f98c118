// Copies of single ignored files, such as .env. No look records them, and git cannot give them back.
import { steadyNow } from '../../base/clock.js';
import { attempt } from '../../base/errors.js';
import { statOf } from '../../base/files.js';
import { exactRelative } from '../../base/paths.js';
import { HUMAN } from '../../base/person.js';
import type { Journal } from '../../journal/journal.js';
import type { Tables } from '../../journal/tables.js';
import { MOST_BYTES, readVersion } from '../../journal/versions.js';

const MOST_IN_ALL = 2 * MOST_BYTES;
const PATIENCE_MS = 300;

/** The smallest first: settings are small, and logs are not. Nobody is known to be their author, so they are the person's. */
export async function saveIgnored(journal: Journal, files: string[]): Promise<void> {
  const sized = files.map((file) => ({ file, size: statOf(file)?.size ?? Infinity })).sort((a, b) => a.size - b.size);
  const save = (tables: Tables): void => {
    let left = MOST_IN_ALL;
    for (const { file, size } of sized) {
      left -= size;
      const version = left >= 0 ? attempt(() => readVersion(file)) : undefined;
      const copy = { path: exactRelative(journal.top, file), author: HUMAN, sure: 0, at: Date.now() } as const;
      if (version?.bytes) tables.addCopy(copy, version, true);
    }
  };
  if (files.length > 0) await journal.write(save, steadyNow() + PATIENCE_MS).catch(() => {});
}
