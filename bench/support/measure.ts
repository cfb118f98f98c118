export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The smallest value that this share of the values does not exceed. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

type Sample = () => Promise<number>;

/**
 * Samples two sides in turn, swapping which goes first, so that the machine's noise hits both. Gives each side's
 * median, and the median of the rounds' ratios b / a. A first round warms up and is not counted.
 */
export async function compare(rounds: number, a: Sample, b: Sample): Promise<{ a: number; b: number; ratio: number }> {
  const pairs: { a: number; b: number }[] = [];
  for (let round = 0; round <= rounds; round++) {
    const pair = round % 2 === 0 ? { a: await a(), b: await b() } : { b: await b(), a: await a() };
    if (round > 0) pairs.push(pair);
  }
  return {
    a: median(pairs.map((pair) => pair.a)),
    b: median(pairs.map((pair) => pair.b)),
    ratio: median(pairs.map((pair) => pair.b / pair.a)),
  };
}

/** A sample of the mean milliseconds that a call takes, over so many in a row. */
export function timing(calls: number, call: () => Promise<unknown>): Sample {
  return async () => {
    const start = performance.now();
    for (let done = 0; done < calls; done++) await call();
    return (performance.now() - start) / calls;
  };
}
