import { useEffect, useRef } from 'preact/hooks';
import { ENDINGS } from '../../src/core/guard/endings.js';
import type { Need, OverlapSides } from '../../src/core/views/need.js';
import type { Overview } from '../../src/http/types/overview.js';
import { excerpt, someNames } from '../text/format.js';
import { NEEDS_LINK } from './route.js';

export function needKey(need: Need): string {
  if (need.kind === 'mail' || need.kind === 'task') return `${need.room} ${need.kind} ${need.id}`;
  if (need.kind === 'conflict') return `${need.room} conflict ${need.agents.join(' ')}`;
  if (need.kind === 'trouble') return `${need.room} trouble ${need.text}`;
  if (need.kind === 'left' || need.kind === 'lost' || need.kind === 'unlanded')
    return `${need.room} ${need.id} ${need.agent} ${need.directory}`;
  return `${need.room} ${need.kind} ${need.agent} ${need.directory} ${'since' in need ? need.since : ''}`;
}

export const countNeeds = (overview: Overview | undefined): number =>
  overview ? overview.needs.length + overview.moreMail : 0;

export function namesOf({ sides, defaultBranch }: OverlapSides): string {
  const side = ([first, ...more]: string[]): string =>
    `${first}${more.length > 0 ? ` (with ${someNames(more, 3)})` : ''}`;
  return `${side(sides[0])} and ${defaultBranch ?? side(sides[1])}`;
}

export function headline(need: Need): string {
  switch (need.kind) {
    case 'mail':
      return need.waiting ? `${need.sender} waits for your answer` : `${need.sender} wrote to you`;
    case 'paused':
      return `${need.agent} is paused`;
    case 'blocked':
      return `${need.agent} waits at a permission prompt`;
    case 'failed':
      return `${need.agent}'s turn has failed`;
    case 'task':
      return `${need.id} waits for you: ${need.title}`;
    case 'left':
      return `${need.agent} ${ENDINGS[need.ending]}, and left uncommitted work`;
    case 'lost':
      return `${need.agent}'s uncommitted work was removed (loss ${need.number})`;
    case 'unlanded':
      return `${need.agent} has left, and ${need.isDetached ? 'detached commit' : 'branch'} ${need.branch} has not landed`;
    case 'trouble':
      return 'Changes are not fully recorded';
    case 'conflict':
      return `${namesOf(need)} have a merge conflict`;
  }
}

function notify(need: Need, others: number): void {
  if (!('Notification' in window) || Notification.permission !== 'granted' || document.hasFocus()) return;
  try {
    const notification = new Notification(headline(need) + (others > 0 ? ` (and ${others} more)` : ''), {
      body: excerpt(need.kind === 'mail' ? need.content : 'detail' in need ? (need.detail ?? '') : ''),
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
export function useAnnouncements(overview: Overview | undefined): void {
  const before = useRef<Overview | undefined>(undefined);
  useEffect(() => {
    const count = countNeeds(overview);
    document.title = count > 0 ? `(${count}) agent-messaging` : 'agent-messaging';
    const known = before.current;
    before.current = overview ?? known;
    if (!overview || !known) return;
    const keys = new Set(known.needs.map(needKey));
    // Older mail comes into the list when newer mail is dismissed.
    const [first, ...others] = overview.needs.filter((need) =>
      need.kind === 'mail' ? need.id > (known.mailUpTo[need.room] ?? 0) : !keys.has(needKey(need)),
    );
    if (first) notify(first, others.length);
  }, [overview]);
}
