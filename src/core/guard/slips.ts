// Writes that are often a slip and sometimes meant. Each is denied once, and a repeat goes through.
import { join } from 'node:path';
import { groupBy } from '../../base/lists.js';
import { findCheckout } from '../../git/checkout.js';
import { isHeader, isOpaque, isTrivial, splitLines } from '../../journal/lines.js';
import { type Line, onDisk, type Weave } from '../../journal/weave.js';
import { allWork, weaveOf } from '../../journal/work.js';
import type { Connection } from '../connection.js';
import type { Sighted } from './looks.js';
import { isFirstTime } from './memos.js';
import { isPresent, type Owner, Owners } from './owners.js';
import { byCheckout } from './recorder.js';

export type Slip =
  /** `lines` are the owner's changes that would go, each after its sign. A file that goes by the whole has none. */
  | { kind: 'replace'; file: string; owner: Owner; lines: string[] }
  /** `meant` is the same file in the caller's own worktree. */
  | { kind: 'main-checkout'; file: string; meant: string };

export interface Writer {
  /** The agent's name, where a hook has learnt it. */
  name: string | undefined;
  subagent: string | undefined;
  /** Of the checkouts that it writes in. */
  sightings: Map<string, Sighted>;
}

export async function strayWrites(writer: Writer, cwd: string, files: string[]): Promise<Slip[]> {
  const own = findCheckout(cwd);
  if (!own || own.top === own.mainTop) return [];
  const { journal } = writer.sightings.get(own.mainTop) ?? {};
  const paths = byCheckout(files).get(own.mainTop) ?? [];
  if (paths.length === 0 || !(await isFirstTime(journal, [writer.name, writer.subagent, paths]))) return [];
  return paths.map((path) => ({ kind: 'main-checkout', file: join(own.mainTop, path), meant: join(own.top, path) }));
}

/** The changes of a weave that a new content lacks: lines that were added, and removed ones that it brings back. */
function undoneBy(content: string, weave: Weave): Line[] {
  const trimmed = (texts: string[]): Set<string> => new Set(texts.map((text) => text.trim()));
  const next = trimmed(splitLines(Buffer.from(content).toString('latin1')));
  const now = trimmed(onDisk(weave).map(({ text }) => text));
  return weave.filter(({ text, addedBy, removedBy }) => {
    if (isHeader(text) || isTrivial(text)) return false;
    return removedBy ? next.has(text.trim()) && !now.has(text.trim()) : addedBy && !next.has(text.trim());
  });
}

const shown = ({ text, removedBy }: Line): string =>
  (removedBy ? '-' : '+') + Buffer.from(text, 'latin1').toString().trimEnd();

/** `contents` are by absolute path. The call names its files, so only the work of those who are present counts. */
export async function replacedWork(
  connection: Connection,
  writer: Writer,
  contents: Map<string, string>,
): Promise<Slip[]> {
  const files = [...byCheckout([...contents.keys()])].flatMap(([top, paths]) => {
    const { journal } = writer.sightings.get(top) ?? {};
    const others = (journal ? allWork(journal.tables, paths) : []).filter(
      ({ by, subagent }) => by !== writer.name || subagent !== writer.subagent,
    );
    return journal ? [...new Set(others.map(({ path }) => path))].map((path) => ({ top, path, journal })) : [];
  });
  if (files.length === 0) return [];
  const owners = await Owners.read(connection, writer.sightings, writer.subagent);
  const slips: Slip[] = [];
  for (const { top, path, journal } of files) {
    const file = join(top, path);
    const undone = undoneBy(contents.get(file) ?? '', weaveOf(journal.tables, path) ?? []);
    const byOwner = groupBy(undone, ({ addedBy, removedBy = addedBy }) => removedBy && owners.ownerOf(removedBy, top));
    for (const [owner, lines] of byOwner) {
      if (!owner || !isPresent(owner)) continue;
      // The repeat may keep some of the lines, so it is known by all that the owner has in the file.
      const work = allWork(journal.tables, [path]).filter((one) => owners.ownerOf(one, top) === owner);
      if (await isFirstTime(journal, [writer.name, writer.subagent, work]))
        slips.push({ kind: 'replace', file, owner, lines: lines.filter(({ text }) => !isOpaque(text)).map(shown) });
    }
  }
  return slips;
}
