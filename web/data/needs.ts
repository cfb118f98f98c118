import { useEffect, useRef } from 'preact/hooks';
import type { Need, OverlapSides } from '../../src/http/api-types.js';
import { excerpt } from '../text/format.js';
import { NEEDS_LINK } from './route.js';

export function needKey(need: Need): string {
  const which = need.kind === 'mail' ? need.id : need.kind === 'paused' ? need.agent : need.agents.join(' ');
  return `${need.room} ${need.kind} ${which}`;
}

export function namesOf({ sides, defaultBranch }: OverlapSides): string {
  return `${sides[0].join(' or ')} and ${defaultBranch ?? sides[1].join(' or ')}`;
}

export function headline(need: Need): string {
  if (need.kind === 'mail') return `${need.sender} wrote to you`;
  return need.kind === 'paused' ? `${need.agent} is paused` : `${namesOf(need)} have a merge conflict`;
}

function notify(need: Need, others: number): void {
  if (!('Notification' in window) || Notification.permission !== 'granted' || document.hasFocus()) return;
  try {
    const notification = new Notification(headline(need) + (others > 0 ? ` (and ${others} more)` : ''), {
      body: need.kind === 'mail' ? excerpt(need.content) : '',
      tag: needKey(need),
    });
    notification.onclick = () => {
      window.focus();
      location.hash = NEEDS_LINK;
      notification.close();
    };
  } catch {
    // Phones allow notifications only from a service worker. The title still has the count.
  }
}

/** Puts the count in the title, and notifies of what is new since the page opened. */
export function useAnnouncements(needs: Need[] | undefined): void {
  const known = useRef<Set<string> | undefined>(undefined);
  useEffect(() => {
    document.title = needs?.length ? `(${needs.length}) agent-messaging` : 'agent-messaging';
    if (!needs) return;
    const [first, ...others] = needs.filter((need) => known.current?.has(needKey(need)) === false);
    known.current = new Set(needs.map(needKey));
    if (first) notify(first, others.length);
  }, [needs]);
}
