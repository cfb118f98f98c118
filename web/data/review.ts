import { useEffect, useState } from 'preact/hooks';
import type { FileDiff, LostLines, Review, ReviewedFile, TimeSpan } from '../../src/core/views/review-types.js';
import { call, parameters } from './api.js';
import { useLoaded } from './loaded.js';

/** One author in one checkout. */
export interface Whose {
  room: number;
  directory: string;
  agent: string;
}

export interface Branch {
  branch: string;
  directory: string;
  onto: string;
  commits: { id: string; subject: string }[];
  conflicts: string[] | null;
}

type Query = Parameters<typeof parameters>[0];

const get = <T>(room: number, route: string, query: Query = {}) =>
  call<T>(`rooms/${room}/changes${route}?${parameters(query)}`);

export const review = {
  all: (room: number) => get<Review>(room, ''),
  unlanded: (room: number) => get<Branch[]>(room, '/unlanded'),
  turn: ({ room, ...whose }: Whose, { from, to }: TimeSpan) =>
    get<Pick<ReviewedFile, 'path' | 'added' | 'removed'>[]>(room, '/turn', { ...whose, from, to }),
  diff: ({ room, ...whose }: Whose, path: string, turn: TimeSpan | undefined, unfold: boolean) =>
    get<FileDiff>(room, '/diff', { ...whose, path, from: turn?.from, to: turn?.to, unfold: unfold ? 1 : undefined }),
  loss: (room: number, directory: string, loss: number, unfold: boolean) =>
    get<LostLines>(room, '/loss', { directory, loss, unfold: unfold ? 1 : undefined }),
  undo: ({ room, ...whose }: Whose, path: string | undefined, version: string) =>
    call<{ paths: string[]; losses: number[] }>(`rooms/${room}/changes/undo`, { ...whose, path, version }),
  restore: (room: number, directory: string, loss: number) =>
    call<{ paths: string[] }>(`rooms/${room}/changes/restore`, { directory, loss }),
};

/** Files change without a word to the store, so the page asks again a while after each answer, if it is in sight. */
export function usePolled<T>(load: () => Promise<T>, pauseMs: number) {
  const [round, setRound] = useState(0);
  const loaded = useLoaded(load, [round]);
  const again = (): void => setRound((before) => before + 1);
  useEffect(() => {
    if (loaded.value === undefined && !loaded.error) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      again();
    }, pauseMs);
    return () => clearInterval(timer);
  }, [loaded]);
  return { ...loaded, again };
}
