// Putting lost work back into a file that has changed since. Unlike git's merge, this takes changes to neighbouring lines.
import {
  align,
  type Hunk,
  headerOf,
  hunksOf,
  isHeader,
  isOpaque,
  isTrivial,
  looseKeyOf,
  sameLines,
  skeletonOf,
} from './lines.js';
import type { Patch } from './step.js';

const split = (lines: string[]): [header: string | undefined, content: string[]] =>
  isHeader(lines[0]) ? [lines[0], lines.slice(1)] : [undefined, lines];

function holds(lines: string[], wanted: string[]): boolean {
  const telling = wanted.filter((line) => !isTrivial(line));
  if (telling.length === 0) return !align(lines, wanted, looseKeyOf).includes(-1);
  return (
    skeletonOf(lines.join('')).includes(skeletonOf(telling.join(''))) || !align(lines, telling, looseKeyOf).includes(-1)
  );
}

/** If these later hunks have brought back part of the lost lines, to the letter, and nothing else: where each is now, or -1. */
function placesOfPart(now: string[], later: Hunk[], lines: string[]): number[] | undefined {
  const spots = later.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at));
  const part = spots.map((at) => now[at] ?? '');
  const places = align(part, lines);
  const isPart = !part.every(isTrivial) && places.filter((place) => place >= 0).length === part.length;
  return isPart ? places.map((place) => spots[place] ?? -1) : undefined;
}

function mergeContent(base: string[], lost: string[], now: string[]): string[] | undefined {
  const places = align(base, now, looseKeyOf);
  const later = hunksOf(places, base.length);
  const nowAt = new Map(places.map((place, at) => [place, at]));
  const inserted = new Map<number, string[]>();
  const removed = new Set<number | undefined>();
  const broughtSince = later.flatMap(({ start, end }) => now.slice(start, end));
  for (const { from, to, start, end } of hunksOf(align(base, lost), base.length)) {
    const lines = lost.slice(start, end);
    const near = later.filter((hunk) => hunk.from <= to && hunk.to >= from);
    const isTelling = lines.some((line) => !isTrivial(line));
    const isThere =
      lines.length > 0 &&
      holds(isTelling ? broughtSince : near.flatMap((hunk) => now.slice(hunk.start, hunk.end)), lines);
    const rewrites = (hunk: Hunk): boolean =>
      hunk.end > hunk.start &&
      (from < to ? hunk.from < to && hunk.to > from && hunk.to > hunk.from : hunk.from < from && hunk.to > to);
    if (!isThere && lines.length > 0 && near.some(rewrites)) return undefined;
    for (let place = from; place < to; place++) removed.add(nowAt.get(place));
    if (isThere) continue;
    const around = near.find((hunk) => hunk.from < from && hunk.to >= from);
    const partly = placesOfPart(now, near, lines);
    let at = partly?.find((place) => place >= 0) ?? around?.end ?? (from === 0 ? 0 : (nowAt.get(from - 1) ?? 0) + 1);
    for (const [step, line] of lines.entries()) {
      const place = partly?.[step] ?? -1;
      if (place >= 0) at = place + 1;
      else if (!inserted.get(at)?.push(line)) inserted.set(at, [line]);
    }
  }
  return [...now, undefined].flatMap((line, at) => [
    ...(inserted.get(at) ?? []),
    ...(line === undefined || removed.has(at) ? [] : [line]),
  ]);
}

/** The file with the lost work and all later lines. Undefined where someone has rewritten the very lines, or there are no lines to go by. */
export function mergePatch(patch: Patch, current: string[]): string[] | undefined {
  if (sameLines(current, patch.with)) return current;
  if ([patch.without, patch.with, current].some((lines) => lines.some(isOpaque))) return undefined;
  const [[baseHeader, base], [lostHeader, lost], [header, now]] = [
    split(patch.without),
    split(patch.with),
    split(current),
  ];
  if (header === undefined && !patch.isDeleted && baseHeader !== undefined && lostHeader !== undefined)
    return undefined;
  const content = mergeContent(base, lost, header === undefined ? base : now);
  if (!content) return undefined;
  // The lost work was the file's deletion.
  if (baseHeader !== undefined && lostHeader === undefined && !patch.isDeleted)
    return content.length === 0 ? [] : undefined;
  return [(lostHeader !== baseHeader && lostHeader) || header || baseHeader || headerOf('file'), ...content];
}
