import { World } from '../../test/support/world.js';

/** One line of the report. A row without a target only informs. */
export interface Row {
  measure: string;
  value: string;
  target?: string;
  met?: boolean;
}

export interface Scenario {
  /** Selects it on the command line. */
  name: string;
  about: string;
  run(): Promise<Row[]>;
}

/** Gives `work` a temporary home, and removes it and its processes afterwards. */
export async function inWorld<T>(work: (world: World) => Promise<T>): Promise<T> {
  const world = new World();
  try {
    return await work(world);
  } finally {
    await world.end();
  }
}

export function atMost(measure: string, ratio: number, limit: number): Row {
  return { measure, value: ratio.toFixed(2), target: `<= ${limit}`, met: ratio <= limit };
}

export function atLeast(measure: string, ratio: number, limit: number): Row {
  return { measure, value: ratio.toFixed(2), target: `>= ${limit}`, met: ratio >= limit };
}

export function none(measure: string, count: number): Row {
  return { measure, value: String(count), target: '0', met: count === 0 };
}
