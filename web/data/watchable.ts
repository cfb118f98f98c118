import { useLayoutEffect, useReducer } from 'preact/hooks';

/** For state outside components: `changed` renders each one that calls `useChanges`. */
export function watchable(): { changed(): void; useChanges(): void } {
  const listeners = new Set<(value: undefined) => void>();
  return {
    changed() {
      for (const listener of listeners) listener(undefined);
    },
    useChanges() {
      const [, redraw] = useReducer<number, undefined>((count) => count + 1, 0);
      useLayoutEffect(() => {
        listeners.add(redraw);
        // It may have changed between the render and now.
        redraw(undefined);
        return () => void listeners.delete(redraw);
      }, []);
    },
  };
}
