// Versions without journals kept each copy as a file in the home: a line of JSON, then the bytes, in a folder for each path.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { steadyNow } from '../base/clock.js';
import { isRecord, namesIn, parseJson } from '../base/files.js';
import { groupBy } from '../base/lists.js';
import { exactRelative, upwards } from '../base/paths.js';
import { HUMAN } from '../base/person.js';
import { findCheckout } from '../git/checkout.js';
import { Journal } from './journal.js';
import { Step } from './step.js';
import type { CopyRow, Tables } from './tables.js';
import { linesOf, type Version, versionOf } from './versions.js';
import { inHead, marksOf, onDisk, textsOf, type Weave } from './weave.js';
import { changeWeave, weaveOf } from './work.js';

const REGULAR_FILE = 0o100000;

interface OldCopy {
  file: string;
  author: string;
  at: number;
  /** Undefined for the mark that its author has since committed or discarded the work. */
  version: Version | undefined;
}

/** Oldest first. A file that is no copy is passed over. */
function readCopies(folder: string): OldCopy[] {
  const names = namesIn(folder).filter((name) => /^\d+-\d+$/.test(name));
  return names.sort().flatMap((name) => {
    const whole = readFileSync(join(folder, name));
    const end = whole.indexOf('\n');
    const header = parseJson(whole.toString('utf8', 0, end));
    const { path, agent, mode, ends } = isRecord(header) ? header : ({} as Record<string, unknown>);
    if (typeof path !== 'string' || !isAbsolute(path) || typeof agent !== 'string') return [];
    const version = ends ? undefined : versionOf(whole.subarray(end + 1), REGULAR_FILE | Number(mode));
    return { file: path, author: agent, at: Number.parseInt(name, 10), version };
  });
}

/** Of a worktree that is gone, the highest folder that is missing stands for its top. */
function topOf(file: string): string {
  const folder = dirname(file);
  return findCheckout(folder)?.top ?? [...upwards(folder)].findLast((one) => !existsSync(one)) ?? folder;
}

async function carryFolder(home: string, folder: string): Promise<void> {
  for (const [file, copies] of groupBy(readCopies(folder), (copy) => copy.file)) {
    const journal = await Journal.open(home, topOf(file));
    const path = exactRelative(journal.top, file);
    await journal.write((tables) => {
      for (const { author, at, version } of copies) {
        const own = 'path = $1 AND author = $2';
        if (!version) tables.run(`UPDATE copies SET isOver = 1 WHERE ${own} AND at <= $3`, path, author, at);
        else if (!tables.get(`SELECT 1 FROM copies WHERE ${own} AND at = $3`, path, author, at))
          tables.addCopy({ path, author, sure: 0, at }, version, true);
      }
    });
  }
  rmSync(folder, { recursive: true, force: true });
}

/** Moves the copies into their journals. None is deleted before it is there, or added twice. Returns whether all have been tried. */
export async function carryCopies(home: string, deadline = Infinity): Promise<boolean> {
  const all = join(home, 'copies');
  if (!existsSync(all)) return true;
  for (const name of namesIn(all)) {
    if (steadyNow() > deadline) return false;
    await carryFolder(home, join(all, name)).catch(() => {});
  }
  if (namesIn(all).length === 0) await rmdir(all).catch(() => {});
  return true;
}

/**
 * A first look takes all that is uncommitted for the person's. This gives each author the lines that its last copy brought,
 * or without a copy, all of them. It is only probable, since the person's own lines were not told apart.
 */
export function carryAuthors(
  tables: Tables,
  authors: { name: string; session: number; files: string[] }[],
  keepsContent: boolean,
): void {
  for (const { name, session } of authors)
    if (session !== 0 && tables.fact(`session of ${name}`) === undefined) tables.setFact(`session of ${name}`, session);
  const held = authors.flatMap(({ name, files }) => files.map((path) => ({ name, path })));
  for (const [path, owners] of groupBy(held, (one) => one.path)) {
    const found = weaveOf(tables, path);
    if (!found || marksOf(found).some(({ by }) => by !== HUMAN)) continue;
    const [head, disk] = [textsOf(inHead(found)), textsOf(onDisk(found))];
    const versions = owners.map(({ name }) => {
      const copy = tables.get<CopyRow>(
        'SELECT * FROM copies WHERE path = $1 AND author = $2 ORDER BY at DESC',
        path,
        name,
      );
      const bytes = copy && !copy.isOver ? tables.blob(copy.digest) : undefined;
      return copy && bytes
        ? { by: name, at: copy.at, lines: linesOf(versionOf(bytes, copy.mode), keepsContent) }
        : { by: name, at: Date.now(), lines: disk };
    });
    let weave: Weave = head.map((text) => ({ text }));
    for (const { by, at, lines } of [
      ...versions.sort((a, b) => a.at - b.at),
      { by: HUMAN, at: Date.now(), lines: disk },
    ])
      ({ weave } = new Step(weave, {
        head,
        disk: lines,
        mark: { by, at, sure: false },
        isDeliberate: by !== HUMAN,
        words: undefined,
      }));
    changeWeave(tables, path, () => weave);
    tables.run(
      'DELETE FROM copies WHERE path = $1 AND author = $2 AND digest IN (SELECT digest FROM copies WHERE path = $1 AND author <> $2)',
      path,
      HUMAN,
    );
  }
}
