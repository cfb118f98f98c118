import { useLayoutEffect, useState } from 'preact/hooks';

export interface Route {
  needs: boolean;
  room: number | undefined;
  message: number | undefined;
  /** What a room shows in the place of its conversation. */
  view: 'changes' | 'tasks' | 'digest' | undefined;
  /** The task that is open over the board. */
  task: string | undefined;
}

export const NEEDS_LINK = '#/needs';

export function linkTo(room: number, part?: number | Route['view']): string {
  return part === undefined ? `#/rooms/${room}` : `#/rooms/${room}/${part}`;
}

export const linkToTask = (room: number, id: string): string => `${linkTo(room, 'tasks')}/${id}`;

function current(): Route {
  const task = /(?<=\/tasks\/)T\d+$/.exec(location.hash)?.[0];
  const hash = task ? location.hash.slice(0, -task.length - 1) : location.hash;
  const [, room, message, view] =
    /^#\/rooms\/([1-9]\d{0,14})(?:\/([1-9]\d{0,14})|\/(changes|tasks|digest))?$/.exec(hash) ?? [];
  return {
    needs: location.hash === NEEDS_LINK,
    room: room ? Number(room) : undefined,
    message: message ? Number(message) : undefined,
    task,
    view: view as Route['view'],
  };
}

export const isNowhere = ({ needs, room }: Route = current()): boolean => !needs && room === undefined;

/** A new object for each navigation, also for a link to where the page already is: the person may have scrolled away. */
export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    const update = (): void => setRoute(current());
    const again = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest('a')?.href === location.href) update();
    };
    addEventListener('hashchange', update);
    addEventListener('click', again, true);
    return () => {
      removeEventListener('hashchange', update);
      removeEventListener('click', again, true);
    };
  }, []);
  return route;
}

/** As a click on a link does. */
export function goTo(link: string): void {
  if (location.hash === link) dispatchEvent(new Event('hashchange'));
  else location.hash = link;
}
