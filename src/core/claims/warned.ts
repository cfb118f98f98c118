// Which files a session has lately been warned about. It is a file in the home, so that the check of an edit stays a read.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MINUTE } from '../../base/clock.js';
import { attempt } from '../../base/errors.js';
import { isRecord, parseJson, peek } from '../../base/files.js';
import { replaceFile } from '../../base/replace-file.js';
import type { Agent } from '../../store/agents.js';

/** A warning is not repeated for this long. */
const RECENT_MS = 10 * MINUTE;

/** Returns the files that are due for a warning, and takes them as warned of. */
export function takeUnwarned(home: string, { name, session }: Agent, files: string[], now: number): string[] {
  const record = join(home, 'callers', `warned-${encodeURIComponent(name)}-${session}`);
  const stored = parseJson(peek(record));
  const recent = new Map(
    Object.entries(isRecord(stored) ? stored : {}).filter(([, at]) => Math.abs(now - Number(at)) <= RECENT_MS),
  );
  const due = files.filter((file) => !recent.has(file));
  for (const file of due) recent.set(file, now);
  if (due.length > 0)
    attempt(() => {
      mkdirSync(dirname(record), { recursive: true, mode: 0o700 });
      replaceFile(record, JSON.stringify(Object.fromEntries(recent)));
    });
  return due;
}
