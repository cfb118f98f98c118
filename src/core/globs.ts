// Whether some path could match two patterns, decided without looking at any file.

/** A character, `*`, `**`, or the choice to skip the `**` and `/` that follow. */
type Token = string | typeof STAR | typeof ANY | typeof SKIP;
const STAR = 0;
const ANY = 1;
const SKIP = 2;

export function globTokens(pattern: string, starCrossesSlash: boolean): Token[] {
  return pattern.split(/((?<=\/)\*{2,}\/|\*+)/).flatMap((part, index): Token[] => {
    if (index % 2 === 0) return [...part];
    if (part.endsWith('/')) return [SKIP, ANY, '/'];
    return [part.length > 1 || starCrossesSlash ? ANY : STAR];
  });
}

function accepts(wildcard: Token | undefined, char: Token | undefined): boolean {
  return typeof char === 'string' && (wildcard === ANY || (wildcard === STAR && char !== '/'));
}

/** Walks both patterns at once. Each pair of positions is visited once, so no pattern takes exponential time. */
export function intersect(a: Token[], b: Token[]): boolean {
  const visited = new Set<number>();
  const open: [number, number][] = [[0, 0]];
  for (let next = open.pop(); next; next = open.pop()) {
    const [i, j] = next;
    if (i === a.length && j === b.length) return true;
    const state = i * (b.length + 1) + j;
    if (visited.has(state)) continue;
    visited.add(state);
    const [x, y] = [a[i], b[j]];
    if (typeof x === 'string' && x === y) open.push([i + 1, j + 1]);
    if (typeof x === 'number' || accepts(y, x)) open.push([i + 1, j]);
    if (typeof y === 'number' || accepts(x, y)) open.push([i, j + 1]);
    if (x === SKIP) open.push([i + 3, j]);
    if (y === SKIP) open.push([i, j + 3]);
  }
  return false;
}
