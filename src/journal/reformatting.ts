// Reformatting another's lines leaves them theirs.
import { align, isHeader, skeletonOf } from './lines.js';
import { type Line, textsOf } from './weave.js';

const skeletonOfAll = (texts: string[]): string => skeletonOf(texts.join(''));

/** Where each line starts in the skeleton of them all. */
function offsetsOf(lines: Line[]): Map<Line, number> {
  let offset = 0;
  return new Map(
    lines.map((line) => {
      const start = offset;
      offset += skeletonOf(line.text).length;
      return [line, start];
    }),
  );
}

/** When a whole file is reformatted, a diff may pair braces and blank lines that are not the same ones. This parts them. */
export function withoutFalsePairs(
  before: Line[],
  texts: string[],
  matches: (Line | undefined)[],
): (Line | undefined)[] {
  if (skeletonOfAll(textsOf(before)) !== skeletonOfAll(texts)) return matches;
  const [was, is] = [offsetsOf(before), [...offsetsOf(texts.map((text) => ({ text }))).values()]];
  return matches.map((line, at) => (line && (was.get(line) ?? is[at]) === is[at] ? line : undefined));
}

export interface Reformatted {
  /** For each new line, the old line that it stands for. */
  sources: Map<Line, Line>;
  /** The old lines that live on in new ones. */
  replaced: Set<Line>;
}

/** `before` gave way to `after`. Either all of that is reformatting, with lines split and joined, or single lines are. */
export function findReformatting(before: Line[], after: Line[]): Reformatted {
  const sources = new Map<Line, Line>();
  if (skeletonOfAll(textsOf(before)) !== skeletonOfAll(textsOf(after))) {
    for (const [at, place] of align(textsOf(before), textsOf(after), skeletonOf).entries()) {
      const [line, source] = [after[at], before[place]];
      if (line && source && !isHeader(line.text) && skeletonOf(line.text) !== '') sources.set(line, source);
    }
    return { sources, replaced: new Set(sources.values()) };
  }
  const was = offsetsOf(before);
  const startOf = (line: Line | undefined): number => (line && was.get(line)) ?? Infinity;
  const endOf = (line: Line | undefined): number => startOf(line) + skeletonOf(line?.text ?? '').length;
  let at = 0;
  for (const [line, start] of offsetsOf(after)) {
    const end = start + skeletonOf(line.text).length;
    const covered: Line[] = [];
    if (end > start) {
      while (endOf(before[at]) <= start) at++;
      for (let next = at; startOf(before[next]) < end; next++) covered.push(before[next] as Line);
    } else {
      // A brace or a blank line stands for one that was at the same place, or else belongs to the line before it.
      while (startOf(before[at]) < start && endOf(before[at]) <= start) at++;
      const same = endOf(before[at]) === start ? before[at++] : undefined;
      covered.push(
        ...[same ?? (startOf(before[at]) < start ? before[at] : (before[at - 1] ?? before[at])) ?? []].flat(),
      );
    }
    const source = covered.find(({ addedBy }) => addedBy) ?? covered[0];
    if (source) sources.set(line, source);
  }
  return { sources, replaced: new Set(before) };
}
