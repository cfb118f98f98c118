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

export interface Comparison {
  /** Each side's median. */
  a: number;
  b: number;
  /** The median of the rounds' ratios b / a. */
  ratio: number;
}

/** The share of rounds that are run first and not counted, since V8 takes thousands of calls to compile a server. */
const WARM_UP = 0.2;
/** A few milliseconds' worth, which is shorter than most bursts of other work on the machine. */
const CALLS_IN_A_TURN = 8;

/**
 * Samples two sides in turn, swapping which goes first, so that the machine's noise hits both. A round is the mean
 * of its turns, so that a cost which comes only now and then still counts.
 */
export async function compare(rounds: number, a: Sample, b: Sample, turns = 1): Promise<Comparison> {
  const samples = { a, b };
  const order: ('a' | 'b')[] = ['a', 'b'];
  const pairs: { a: number; b: number }[] = [];
  for (let round = -Math.ceil(WARM_UP * rounds); round < rounds; round++) {
    const pair = { a: 0, b: 0 };
    for (let turn = 0; turn < turns; turn++) {
      for (const side of order.reverse()) pair[side] += (await samples[side]()) / turns;
    }
    if (round >= 0) pairs.push(pair);
  }
  return {
    a: median(pairs.map((pair) => pair.a)),
    b: median(pairs.map((pair) => pair.b)),
    ratio: median(pairs.map((pair) => pair.b / pair.a)),
  };
}

export type Call = () => Promise<unknown>;

/** Compares the milliseconds of two quick calls. A round makes `calls` of each, in short turns. */
export function compareCalls(rounds: number, a: Call, b: Call, calls = CALLS_IN_A_TURN): Promise<Comparison> {
  return compare(rounds, timing(CALLS_IN_A_TURN, a), timing(CALLS_IN_A_TURN, b), Math.ceil(calls / CALLS_IN_A_TURN));
}

/** A sample of the mean milliseconds that a call takes, over so many in a row. */
export function timing(calls: number, call: Call): Sample {
  return async () => {
    const start = performance.now();
    for (let done = 0; done < calls; done++) await call();
    return (performance.now() - start) / calls;
  };
}
