// A look remembers nothing of work that was only formatting. What `undo` takes out must be had back all the same.

import type { Patch, Piece } from './step.js';
import type { FileRow, RemovalRow, Tables } from './tables.js';
import { linesOf, type Version } from './versions.js';
import { type Counts, inHead, marksOf, onDisk, textsOf, type Weave } from './weave.js';

interface UndoneFile extends FileRow {
  weave: Weave;
  /** What `undo` has left of it. */
  after: Version | undefined;
}

interface Undoing {
  owner: string;
  remover: string;
  counts: Counts;
  /** The last loss before it. */
  last: number;
}

/** Gives a loss to those files that the look after the undo gave none. */
export function rememberUndone(tables: Tables, files: UndoneFile[], { owner, remover, counts, last }: Undoing): void {
  const known = new Set(
    tables.all<RemovalRow>('SELECT path FROM removals WHERE loss > $1', last).map(({ path }) => path),
  );
  const missed = files.filter(({ path, digest, after }) => !known.has(path) && digest !== (after?.digest ?? ''));
  if (missed.length === 0) return;
  const at = Date.now();
  const loss =
    tables.get<{ number: number }>(
      'SELECT number FROM losses WHERE number > $1 AND owner = $2 AND remover = $3',
      last,
      owner,
      remover,
    )?.number ??
    tables.put('losses', {
      ...{ owner, remover, at, since: at, sure: 1, heldBy: null, isSettled: 1, ownerTold: 1, removerTold: 1 },
      fate: owner === remover ? 'discarded' : 'rejected',
      head: tables.fact('commit') ?? '',
    });
  for (const { path, digest, mode, weave, after } of missed) {
    const added = onDisk(weave).filter(({ addedBy }) => addedBy && counts(addedBy));
    const removed = inHead(weave).filter(({ removedBy }) => removedBy && counts(removedBy));
    const mark = marksOf(weave).find(counts);
    const pieces: Piece[] = mark ? [{ mark, added, removed }] : [];
    const patch: Patch = { without: linesOf(after, true), with: textsOf(onDisk(weave)), isDeleted: !after };
    tables.put('removals', {
      ...{ loss, path, mode, isOpen: 1, before: digest, exactFrom: after?.digest ?? '' },
      pieces: JSON.stringify(pieces),
      patch: JSON.stringify(patch),
    });
  }
}
