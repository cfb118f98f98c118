import { useMemo } from 'preact/hooks';
import type { Overview } from '../../src/http/types/overview.js';
import { visible } from '../text/format.js';

/** About what fits in the list of rooms, also on a phone. */
const FITS = 18;
const KEPT_START = 4;

function sharedStart(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/** The folder's name, after the nearest parents that tell it from others of that name. */
function withParents(own: string[], all: string[][]): string {
  const [name = '/'] = own;
  let twins = all.filter((other) => other !== own && other[0] === own[0]);
  const parts = [name];
  for (let depth = 1, last = 0; twins.length > 0 && depth < own.length; depth++) {
    const rest = twins.filter((other) => other[depth] === own[depth]);
    if (rest.length === twins.length) continue;
    parts.unshift(own[depth] ?? '', ...(depth > last + 1 ? ['…'] : []));
    [twins, last] = [rest, depth];
  }
  return parts.join('/');
}

/** Leaves out what a label shares with another, where that would push the rest out of sight. */
function shortened(label: string, all: string[]): string {
  const shared = Math.max(0, ...all.filter((other) => other !== label).map((other) => sharedStart(label, other)));
  if (shared < FITS - KEPT_START) return label;
  const word = /[^\s_./-]{0,6}$/.exec(label.slice(0, shared))?.[0] ?? '';
  return `${label.slice(0, KEPT_START)}…${label.slice(shared - word.length)}`;
}

/** A short name for each room that no other has, in an order that does not change with activity. */
function roomLabels(rooms: { key: number; path: string }[]): Map<number, string> {
  const parts = rooms.map(({ path }) => visible(path).split(/[\\/]/).filter(Boolean).reverse());
  const full = parts.map((own) => withParents(own, parts));
  const short = full.map((label) => shortened(label, full));
  const order = new Intl.Collator(undefined, { numeric: true });
  const labelled = rooms.map(({ key }, index) => {
    const label = short[index] ?? '';
    // The same path can be on two machines.
    return {
      key,
      sortBy: full[index] ?? '',
      label: short.indexOf(label) === short.lastIndexOf(label) ? label : `#${key} ${label}`,
    };
  });
  return new Map(
    labelled.sort((a, b) => order.compare(a.sortBy, b.sortBy) || a.key - b.key).map(({ key, label }) => [key, label]),
  );
}

export function useRoomLabels(rooms: Overview['rooms'] = []): Map<number, string> {
  return useMemo(
    () => roomLabels(rooms),
    [
      rooms
        .map(({ key, path }) => `${key} ${path}`)
        .sort()
        .join('\n'),
    ],
  );
}
