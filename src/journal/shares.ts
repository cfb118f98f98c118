// A file with some authors' work put in or taken out. Pure.
import { align, hunksOf, isHeader, isOpaque, keyOf, lineEndOf, looseKeyOf } from './lines.js';
import {
  type Counts,
  inHead,
  isRemovedBy,
  type Line,
  matchLines,
  onDisk,
  textsOf,
  versionWith,
  type Weave,
  weaveIn,
} from './weave.js';

/** A version's lines, each as that version spells it. */
type Spelt = Map<Line, string>;

const speltAs = (lines: Line[], texts: string[]): Spelt =>
  new Map(
    lines.map((line, at) => {
      const text = texts[at] ?? line.text;
      return [line, keyOf(text) === keyOf(line.text) ? text : line.text];
    }),
  );

const diskOf = (weave: Weave): Spelt => new Map(onDisk(weave).map((line) => [line, line.text]));

/**
 * The texts of a version on the way from one to another. Whether the file ends in a newline is no line's own: it ends as
 * the version does that has the same last line, and else without one only if both do.
 */
function between(from: Spelt, to: Spelt, lines: Line[]): string[] {
  const texts = lines.map((line) => from.get(line) ?? line.text);
  const [last, ends] = [lines.at(-1), [from, to].flatMap((version) => [...version].slice(-1))];
  if (!last || isHeader(last.text) || isOpaque(last.text)) return texts;
  const same = ends.find(([line]) => line === last);
  const isOpen = (same ? [same] : ends).every(([, text]) => !text.endsWith('\n'));
  const text = texts.pop() ?? '';
  if (isOpen) return [...texts, keyOf(text) || text];
  return [...texts, text.endsWith('\n') ? text : text + lineEndOf(texts)];
}

/** HEAD with these changes alone. `head` has HEAD's own line endings, which the weave has from the disk. */
export function headWith(weave: Weave, counts: Counts, head: string[]): string[] {
  return between(speltAs(inHead(weave), head), diskOf(weave), versionWith(weave, counts));
}

/** The file on disk without these changes. */
export function diskWithout(weave: Weave, counts: Counts, head: string[]): string[] {
  const lines = versionWith(weave, (mark) => !counts(mark));
  return between(diskOf(weave), speltAs(inHead(weave), head), lines);
}

/** Another version of the file, such as the index's, with these changes made or unmade and all its other lines as they are. */
export function applyTo(
  texts: string[],
  weave: Weave,
  counts: Counts,
  how: 'make' | 'unmake',
  head: string[] = [],
): string[] {
  if (texts.some(isOpaque) || textsOf(weave).some(isOpaque)) return texts;
  const side = inHead(weave);
  const matches = matchLines(weave, side, texts);
  const version = texts.map((text, at): Line => matches[at] ?? { text });
  const [held, matched] = [speltAs(version, texts), new Set(matches)];
  const isIn = (line: Line): boolean => {
    const [isAdded, isRemoved] = [line.addedBy !== undefined && counts(line.addedBy), isRemovedBy(line, counts)];
    if (how === 'make') return !isRemoved && (isAdded || held.has(line));
    return !isAdded && (held.has(line) || (isRemoved && !line.addedBy));
  };
  const lines = weaveIn(weave, new Set(side), version, (line) => !matched.has(line)).filter(isIn);
  return between(held, how === 'make' ? diskOf(weave) : speltAs(side, head), lines);
}

/**
 * A commit hook has made `after` of `before`. This does the same to a version that has others' lines too, line by line,
 * so that theirs stay where they are. A stretch that they have changed is left as it is.
 */
export function carryOver(before: string[], after: string[], target: string[]): string[] {
  if ([before, after, target].some((lines) => lines.some(isOpaque) || !isHeader(lines[0])))
    return before.join('') === target.join('') ? after : target;
  const place = new Map(align(before, target).map((from, at) => [from, at]));
  const result = target.map((line) => [line]);
  const pairs = align(before, after, looseKeyOf);
  for (const [at, from] of pairs.entries()) {
    const there = from < 0 ? undefined : place.get(from);
    if (there !== undefined && after[at] !== before[from]) result[there] = after.slice(at, at + 1);
  }
  for (const { from, to, start, end } of hunksOf(pairs, before.length)) {
    const places = before.slice(from, to).map((_, step) => place.get(from + step) ?? Number.NaN);
    const first = from < to ? (places[0] ?? 0) : place.get(from - 1);
    if (first === undefined || !places.every((there, step) => there === first + step)) continue;
    for (const there of places) result[there] = [];
    result[first] = [...(result[first] ?? []), ...after.slice(start, end)];
  }
  return result.flat();
}
