// Saved copies of work. Each is a file in the home: a line of JSON, then the bytes. They need no store, so that
// `restore` works in a sandbox and without a network.

import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DAY } from '../../base/clock.js';
import { namesIn, peek, readPart } from '../../base/files.js';
import { sha256 } from '../../base/hash.js';
import { replaceFile } from '../../base/replace-file.js';
import { contentOf } from './versions.js';

const KEPT = 7 * DAY;
const MOST_BYTES = 200 * 1024 * 1024;
/** Of one file by one agent, so that a much edited file does not push out the only copy of another. */
const MOST_VERSIONS = 10;
const LONGEST_HEADER = 32 * 1024;

/** Stands for the agent of what `restore` or a forced command has replaced. */
export const REPLACED = 'replaced';

interface Header {
  /** Absolute. */
  path: string;
  agent: string;
  /** The store and the key of the agent's room, for `forget`. */
  room: string;
  mode: number;
  blob: string | null;
  /** Not a copy: it says that the agent has since committed or discarded this work itself. */
  ends?: true;
}

export interface Copy extends Header {
  file: string;
  savedAt: number;
  bytes: number;
}

const copiesIn = (home: string): string => join(home, 'copies');
const folderOf = (home: string, path: string): string => join(copiesIn(home), sha256(path.normalize()).slice(0, 24));

export const roomTag = (store: { location: string }, room: number | null): string => `${store.location} ${room}`;

function readCopy(file: string): Copy[] {
  try {
    const start = readPart(file, 'start', LONGEST_HEADER);
    const end = start.indexOf('\n');
    const header = JSON.parse(start.toString('utf8', 0, end)) as Header;
    return [{ ...header, file, savedAt: Number.parseInt(basename(file), 10), bytes: statSync(file).size - end - 1 }];
  } catch {
    return [];
  }
}

const newestFirst = (a: Copy, b: Copy): number => b.savedAt - a.savedAt;

function copiesInFolder(folder: string): Copy[] {
  return namesIn(folder)
    .filter((name) => /^\d+-\d+$/.test(name))
    .flatMap((name) => readCopy(join(folder, name)));
}

/** The newest first. */
export function copiesOf(home: string, path: string): Copy[] {
  return copiesInFolder(folderOf(home, path)).sort(newestFirst);
}

export function hasCopyBy(home: string, path: string, agent: string): boolean {
  return copiesOf(home, path).some((copy) => copy.agent === agent && !copy.ends);
}

/** The newest first. */
export function allCopies(home: string): Copy[] {
  return namesIn(copiesIn(home))
    .flatMap((name) => copiesInFolder(join(copiesIn(home), name)))
    .sort(newestFirst);
}

export function bytesOf({ file }: Copy): Buffer {
  const whole = readFileSync(file);
  return whole.subarray(whole.indexOf('\n') + 1);
}

function remove(copies: Copy[]): void {
  for (const { file } of copies) {
    rmSync(file, { force: true });
    if (namesIn(dirname(file)).length === 0) rmSync(dirname(file), { recursive: true, force: true });
  }
}

/** A running total, so that a save need not add up all files. Two saves at once may miscount, until the next pruning. */
const totalFile = (home: string): string => join(copiesIn(home), 'total');

export function pruneCopies(home: string, now = Date.now(), mostBytes = MOST_BYTES): void {
  const copies = allCopies(home);
  let total = 0;
  const firstOver = copies.findIndex(({ savedAt, bytes }) => {
    const isOver = now - savedAt > KEPT || total + bytes > mostBytes;
    if (!isOver) total += bytes;
    return isOver;
  });
  if (firstOver >= 0) remove(copies.slice(firstOver));
  if (copies.length > 0) writeFileSync(totalFile(home), String(total), { mode: 0o600 });
}

function add(home: string, header: Header, content: Buffer, earlier: Copy[]): void {
  const folder = folderOf(home, header.path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const savedAt = Math.max(Date.now(), (earlier[0]?.savedAt ?? 0) + 1);
  replaceFile(
    join(folder, `${savedAt}-${process.pid}`),
    Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), content]),
  );
  const dropped = earlier.filter(({ agent }) => agent === header.agent).slice(MOST_VERSIONS - 1);
  remove(dropped);
  const total =
    Number(peek(totalFile(home)) ?? 0) + content.length - dropped.reduce((sum, { bytes }) => sum + bytes, 0);
  // Pruning goes a tenth further than it must, so that it is not needed at every save.
  if (total <= MOST_BYTES) writeFileSync(totalFile(home), String(total), { mode: 0o600 });
  else pruneCopies(home, Date.now(), 0.9 * MOST_BYTES);
}

type Subject = Pick<Header, 'path' | 'agent' | 'room'>;

/** Returns whether there now is a copy of the file as it is. A full disk stops copies, not agents. */
export function saveCopy(home: string, subject: Subject, blob: string | null): boolean {
  try {
    const content = contentOf(subject.path);
    if (!content) return false;
    const earlier = copiesOf(home, subject.path);
    const last = earlier.find(({ agent }) => agent === subject.agent);
    if (!last || last.ends || !bytesOf(last).equals(content))
      add(home, { ...subject, blob, mode: statSync(subject.path).mode & 0o777 }, content, earlier);
    return true;
  } catch {
    return false;
  }
}

/** Keeps `restore --agent` from bringing back what the agent has committed or discarded itself. */
export function endCopies(home: string, subject: Subject): void {
  try {
    const earlier = copiesOf(home, subject.path);
    const last = earlier.find(({ agent }) => agent === subject.agent);
    if (last && !last.ends) add(home, { ...subject, blob: null, mode: 0, ends: true }, Buffer.alloc(0), earlier);
  } catch {}
}

export function deleteCopiesOfRoom(home: string, room: string): void {
  const copies = allCopies(home);
  const folders = new Set(copies.filter((copy) => copy.room === room).map(({ file }) => dirname(file)));
  remove(copies.filter((copy) => copy.room === room || (copy.agent === REPLACED && folders.has(dirname(copy.file)))));
  pruneCopies(home);
}
