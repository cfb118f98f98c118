import type { ComponentChild } from 'preact';
import { useState } from 'preact/hooks';

const AT_FIRST = 30;

interface Props<T> {
  title: string;
  items: T[];
  none: string;
  children(item: T): ComponentChild;
}

/** A titled list beside the conversation. A long one shows its start until asked for the rest. */
export function Panel<T>({ title, items, none, children }: Props<T>) {
  const [all, setAll] = useState(false);
  return (
    <section class="panel" aria-label={title} tabIndex={-1}>
      <h2 class="label">
        {title} {items.length > 0 && <span>{items.length}</span>}
      </h2>
      {items.length === 0 ? (
        <p class="none">{none}</p>
      ) : (
        <ul>{(all ? items : items.slice(0, AT_FIRST)).map(children)}</ul>
      )}
      {items.length > AT_FIRST && (
        <button type="button" class="button small" onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${items.length}`}
        </button>
      )}
    </section>
  );
}
