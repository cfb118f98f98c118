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

/** Whether the characters after the last wildcards rule out a common path. Most pairs are settled by this. */
function endDifferently(a: Token[], b: Token[]): boolean {
  for (let back = 1; ; back++) {
    const [x, y] = [a.at(-back), b.at(-back)];
    if (typeof x !== 'string' || typeof y !== 'string') return false;
    if (x !== y) return true;
  }
}

/** Walks both patterns at once. Each pair of positions is visited once, so no pattern takes exponential time. */
export function intersect(a: Token[], b: Token[]): boolean {
  if (endDifferently(a, b)) return false;
  const visited = new Uint8Array((a.length + 1) * (b.length + 1));
  const open: [number, number][] = [[0, 0]];
  for (let next = open.pop(); next; next = open.pop()) {
    const [i, j] = next;
    if (i === a.length && j === b.length) return true;
    const state = i * (b.length + 1) + j;
    if (visited[state]) continue;
    visited[state] = 1;
    const [x, y] = [a[i], b[j]];
    if (typeof x === 'string' && x === y) open.push([i + 1, j + 1]);
    if (typeof x === 'number' || accepts(y, x)) open.push([i + 1, j]);
    if (typeof y === 'number' || accepts(x, y)) open.push([i, j + 1]);
    if (x === SKIP) open.push([i + 3, j]);
    if (y === SKIP) open.push([i, j + 3]);
  }
  return false;
}
