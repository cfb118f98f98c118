/** A set of whole numbers as sorted, inclusive ranges that neither overlap nor touch. */
export type Ranges = [first: number, last: number][];

export function inRanges(ranges: Ranges, value: number): boolean {
  return ranges.some(([first, last]) => first <= value && value <= last);
}

export function unite(ranges: Ranges, more: Ranges): Ranges {
  const united: Ranges = [];
  for (const [first, last] of [...ranges, ...more].sort((a, b) => a[0] - b[0])) {
    const previous = united.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else united.push([first, last]);
  }
  return united;
}

export function without(ranges: Ranges, value: number): Ranges {
  return ranges
    .flatMap(
      ([first, last]): Ranges => [
        [first, Math.min(last, value - 1)],
        [Math.max(first, value + 1), last],
      ],
    )
    .filter(([first, last]) => first <= last);
}
