import { useRef } from 'preact/hooks';
import type { Need } from '../../src/core/views/need.js';
import { readDraft, useDraft } from './drafts.js';
import { needKey } from './needs.js';

/**
 * The cards to show. One whose cause is gone stays while something is written in it. With `hold`, new ones come last,
 * so that nothing moves under the pointer.
 */
export function useSteadyCards(needs: Need[], hold: boolean): { need: Need; isOver: boolean }[] {
  useDraft('');
  const before = useRef<string[]>([]);
  const known = useRef(new Map<string, Need>());
  const current = new Map(needs.map((need) => [needKey(need), need]));
  const written = [...known.current].filter(([key]) => !current.has(key) && readDraft(key).text !== '');
  const cards = [...written, ...current];
  const place = (key: string): number =>
    before.current.includes(key) ? before.current.indexOf(key) : Number.MAX_SAFE_INTEGER;
  if (hold || written.length > 0) cards.sort(([a], [b]) => place(a) - place(b));
  known.current = new Map(cards);
  before.current = cards.map(([key]) => key);
  return cards.map(([key, need]) => ({ need, isOver: !current.has(key) }));
}
