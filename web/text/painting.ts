// The colours of a diff's lines: those of the syntax, and a mark on the words that differ.
import { diffWordsWithSpace } from 'diff';
import type { DiffLine } from '../../src/core/views/review-types.js';

export interface Stroke {
  text: string;
  classes: string;
}

const MOST_EDITS = 40;

function splitAtLineEnds(strokes: Stroke[]): Stroke[][] {
  const lines: Stroke[][] = [[]];
  for (const { text, classes } of strokes)
    for (const [at, part] of text.split('\n').entries()) {
      if (at > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, classes });
    }
  return lines;
}

/** The same text, cut wherever either of the two is, with the classes of both. */
function overlay(strokes: Stroke[], marks: Stroke[]): Stroke[] {
  const rest = strokes.map((stroke) => ({ ...stroke }));
  return marks.flatMap(({ text, classes }) => {
    const parts: Stroke[] = [];
    for (let [left, next] = [text.length, rest[0]]; left > 0 && next; next = rest[0]) {
      const part = next.text.slice(0, left);
      parts.push({ text: part, classes: `${next.classes} ${classes}` });
      next.text = next.text.slice(part.length);
      left -= part.length;
      if (!next.text) rest.shift();
    }
    return parts;
  });
}

/** For each line that has replaced a similar one, and for that one. */
function changedWords(lines: DiffLine[]): Map<DiffLine, Stroke[]> {
  const marks = new Map<DiffLine, Stroke[]>();
  let replaced: DiffLine[] = [];
  for (const line of lines) {
    if (line.kind !== 'added') replaced = line.kind === 'removed' ? [...replaced, line] : [];
    const old = line.kind === 'added' ? replaced.shift() : undefined;
    const parts = old && diffWordsWithSpace(old.text, line.text, { maxEditLength: MOST_EDITS });
    if (!old || !parts) continue;
    const kept = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value.trim())).join('');
    if (3 * kept.length < Math.min(old.text.trim().length, line.text.trim().length)) continue;
    const side = (without: 'added' | 'removed'): Stroke[] =>
      parts.flatMap((part) =>
        part[without] ? [] : { text: part.value, classes: part.added || part.removed ? 'word' : '' },
      );
    marks.set(old, side('added')).set(line, side('removed'));
  }
  return marks;
}

/** The old and the new side are coloured apart, since only then is each a piece of a program. */
export function paintHunk(lines: DiffLine[], colour: (code: string) => Stroke[]): Stroke[][] {
  const strokes = new Map<DiffLine, Stroke[]>();
  for (const without of ['added', 'removed']) {
    const side = lines.filter(({ kind }) => kind !== without);
    const coloured = splitAtLineEnds(colour(side.map(({ text }) => text).join('\n')));
    for (const [at, line] of side.entries()) strokes.set(line, coloured[at] ?? []);
  }
  const marks = changedWords(lines);
  return lines.map((line) => overlay(strokes.get(line) ?? [], marks.get(line) ?? [{ text: line.text, classes: '' }]));
}
