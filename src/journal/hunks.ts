// Some changes of a weave as the hunks of a diff, among the file's lines as they are on disk. Pure.
import { isUtf8 } from 'node:buffer';
import type { DiffLine, Hunks } from '../base/diff-lines.js';
import { isHeader, isOpaque, keyOf } from './lines.js';
import { type Counts, isRemovedBy, type Line, type Weave } from './weave.js';

const CONTEXT = 3;

function kindOf(line: Line, counts: Counts): DiffLine['kind'] | undefined {
  const isAdded = line.addedBy !== undefined && counts(line.addedBy);
  if (isRemovedBy(line, counts)) return isAdded ? undefined : 'removed';
  if (isAdded || (line.returned && counts(line.returned.by) && !counts(line.returned.removedBy))) return 'added';
  return line.removedBy ? undefined : 'same';
}

/** Within each run of changed lines, the removed ones come first. */
function hunksAmong(lines: DiffLine[]): DiffLine[][] {
  const hunks: DiffLine[][] = [];
  let [last, run] = [-Infinity, 0];
  const placed = lines.flatMap((line, at) => {
    if (line.kind === 'same') run += 3;
    const isNear = lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ kind }) => kind !== 'same');
    return isNear ? { line, at, order: run + ['same', 'removed', 'added'].indexOf(line.kind) } : [];
  });
  const sorted = placed.toSorted((a, b) => a.order - b.order);
  for (const [index, { at }] of placed.entries()) {
    if (at > last + 1) hunks.push([]);
    hunks.at(-1)?.push(...sorted.slice(index, index + 1).map(({ line }) => line));
    last = at;
  }
  return hunks;
}

type Header = Pick<DiffLine, 'kind' | 'text'>;

/** A header that has replaced its like stands for a change of line endings alone. */
function changeOf([first, second]: Header[]): Hunks['file'] {
  if (!first) return null;
  if (second) return first.text === second.text ? 'endings' : 'mode';
  return first.kind === 'added' ? 'new' : 'deleted';
}

/** What is not UTF-8 is read as Latin-1, so that lines which differ look different. */
function readable(text: string): string {
  const bytes = Buffer.from(text, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : text;
}

export function hunksIn(weave: Weave, counts: Counts): Hunks {
  const [lines, headers]: [DiffLine[], Header[]] = [[], []];
  let number = 1;
  for (const line of weave) {
    const { text, addedBy, removedBy } = line;
    const kind = kindOf(line, counts);
    if (isHeader(text)) {
      if (kind && kind !== 'same') headers.push({ kind, text });
      continue;
    }
    if (kind)
      lines.push({
        kind,
        text: readable(keyOf(text)),
        number,
        isOnDisk: !removedBy,
        other: (kind === 'added' ? removedBy : addedBy)?.by ?? null,
        isProbable: kind !== 'same' && (kind === 'added' ? addedBy : removedBy)?.sure === false,
      });
    if (!removedBy) number++;
  }
  const hasNoLines = weave.some(({ text }) => isOpaque(text));
  return {
    hunks: hasNoLines ? [] : hunksAmong(lines),
    file: changeOf(headers),
    isOpaque: hasNoLines,
  };
}
