import { excerpt, someNames } from './text.js';

/** Groups keep the order in which their keys first occur, and none is empty. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The first few of some paths or resources, each made safe to show. */
export function someLabels(items: (string | { label: string })[], most = 4): string {
  return someNames(
    items.map((item) => excerpt(typeof item === 'string' ? item : item.label, 80)),
    most,
  );
}
