// A file as lines. Each character stands for one byte, so any encoding survives.
//
// The first line of a file that exists is a header with its mode, and a file that does not has no lines. So making,
// deleting and `chmod` are changes to lines like any other. Content that is not text is one opaque line with its digest.
import { diffArrays } from 'diff';

export type Mode = 'file' | 'executable' | 'link';

export const headerOf = (mode: Mode): string => `\0is ${mode}\n`;
export const opaqueOf = (digest: string): string => `\0has ${digest}\n`;
export const isHeader = (line: string | undefined): boolean => line?.startsWith('\0is ') === true;
export const isOpaque = (line: string): boolean => line.startsWith('\0has ');

export const digestIn = (opaque: string): string => opaque.slice('\0has '.length, -1);

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const lineEndOf = (lines: string[]): string => (lines.some((line) => line.endsWith('\r\n')) ? '\r\n' : '\n');

/** A file's last line may lack its end, and a merge may put others after it. */
export function joinLines(lines: string[]): string {
  const end = lineEndOf(lines);
  return lines.map((line, at) => (line.endsWith('\n') || at === lines.length - 1 ? line : line + end)).join('');
}

/** Lines are the same whatever they end in. */
export const keyOf = (line: string): string =>
  line.endsWith('\n') ? line.slice(0, line.endsWith('\r\n') ? -2 : -1) : line;

/** What a formatter leaves as it is. */
export const skeletonOf = (text: string): string => text.replace(/[ \t\r\n"'`,;()[\]{}]+/g, '');

/** Lines are the same however they are formatted. A line of brackets alone has no skeleton, so it stands for itself. */
export const looseKeyOf = (line: string): string => skeletonOf(line) || line.trim();

/** Such a line occurs everywhere, so finding it again proves nothing. */
export const isTrivial = (line: string): boolean => isHeader(line) || skeletonOf(line) === '';

export const sameLines = (a: string[], b: string[]): boolean =>
  a.length === b.length && a.every((line, at) => keyOf(line) === keyOf(b[at] ?? ''));

/** Words are kept as numbers, so that the journal holds nothing of a command's text. */
export function wordsOf(text: string): Set<number> {
  const words = new Set<number>();
  for (const word of text.match(/[\w\x80-\xff]+/g) ?? []) {
    let hash = 0;
    for (let at = 0; at < word.length; at++) hash = (Math.imul(hash, 31) + word.charCodeAt(at)) | 0;
    words.add(hash);
  }
  return words;
}

/** Whether more than half of the words and operators of `earlier` are in `later`. */
export function resembles(earlier: string[], later: string[]): boolean {
  const tokensOf = (lines: string[]): string[] =>
    lines.flatMap((line) => (isHeader(line) ? [] : (line.match(/[\w\x80-\xff]+|[^\s"'`,;()[\]{}]/g) ?? [])));
  const [before, after] = [tokensOf(earlier), new Set(tokensOf(later))];
  return before.length === 0 || 2 * before.filter((token) => after.has(token)).length > before.length;
}

/** Past this many differences, the rest of a file counts as rewritten. */
const MOST_EDITS = 2000;

/** For each of `after`, the place of the same line in `before`, or -1. The places only go up. */
export function align(before: string[], after: string[], key = keyOf): number[] {
  const [a, b] = [before.map(key), after.map(key)];
  const places = b.map(() => -1);
  let [start, endA, endB] = [0, a.length, b.length];
  for (; start < endA && start < endB && a[start] === b[start]; start++) places[start] = start;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) places[--endB] = --endA;
  // Most changed lines occur on one side only, and the search need not see those.
  const shared = (own: string[], end: number, other: string[]): number[] => {
    const known = new Set(other);
    return own.slice(start, end).flatMap((line, at) => (known.has(line) ? start + at : []));
  };
  const [inA, inB] = [shared(a, endA, b.slice(start, endB)), shared(b, endB, a.slice(start, endA))];
  const parts = diffArrays(
    inA.map((at) => a[at]),
    inB.map((at) => b[at]),
    { maxEditLength: MOST_EDITS },
  );
  let [atA, atB] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed)
      for (let step = 0; step < count; step++) places[inB[atB + step] ?? 0] = inA[atA + step] ?? 0;
    if (!added) atA += count;
    if (!removed) atB += count;
  }
  return places;
}

/** Lines `from` to `to` of one version gave way to lines `start` to `end` of the next. Neither end is included. */
export interface Hunk {
  from: number;
  to: number;
  start: number;
  end: number;
}

export function hunksOf(places: number[], length: number): Hunk[] {
  const hunks: Hunk[] = [];
  let [from, start] = [0, 0];
  for (const [end, to] of [...places, length].entries()) {
    if (to < 0) continue;
    if (to > from || end > start) hunks.push({ from, to, start, end });
    [from, start] = [to + 1, end + 1];
  }
  return hunks;
}
