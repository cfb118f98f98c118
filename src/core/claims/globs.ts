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

/** Counts the steps that comparisons take. */
export interface Meter {
  steps: number;
}

/** The length of the plain characters that both start with. */
function commonStart(a: Token[], b: Token[]): number {
  let length = 0;
  while (typeof a[length] === 'string' && a[length] === b[length]) length++;
  return length;
}

/** Walks both patterns at once. Each pair of positions is visited once, so no pattern takes exponential time. */
export function intersect(a: Token[], b: Token[], meter: Meter): boolean {
  if (endDifferently(a, b)) return false;
  const width = b.length + 1;
  const start = commonStart(a, b);
  const visited = new Uint8Array((a.length + 1) * width);
  meter.steps += visited.length >> 6;
  // A state is a position in each pattern, as one number.
  const open = [start * width + start];
  for (let state = open.pop(); state !== undefined; state = open.pop()) {
    if (state === visited.length - 1) return true;
    if (visited[state]) continue;
    visited[state] = 1;
    meter.steps++;
    const x = a[Math.floor(state / width)];
    const y = b[state % width];
    if (typeof x === 'string' && x === y) open.push(state + width + 1);
    if (typeof x === 'number' || accepts(y, x)) open.push(state + width);
    if (typeof y === 'number' || accepts(x, y)) open.push(state + 1);
    if (x === SKIP) open.push(state + 3 * width);
    if (y === SKIP) open.push(state + 3);
  }
  return false;
}
