import type { ComponentChild, ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useKeptFocus } from '../data/focus.js';
import { matches } from '../text/format.js';
import { Filter } from './parts.js';

interface Props<T> {
  title: string;
  items: T[];
  none: string;
  /** How many are shown until the rest is asked for. */
  atFirst: number;
  /** What the filter looks in. */
  words(item: T): (string | null)[];
  footer?: ComponentChildren;
  children(item: T): ComponentChild;
}

/** A titled list. A long one shows its start and a filter. */
export function Panel<T>({ title, items, none, atFirst, words, footer, children }: Props<T>) {
  const [all, setAll] = useState(false);
  const [filter, setFilter] = useState('');
  const section = useKeptFocus<HTMLElement>();
  const found = items.filter((item) => matches(filter, ...words(item)));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="panel" aria-label={title} tabIndex={0} ref={section}>
      <h2 class="label">
        {title} {items.length > 0 && <span>{items.length}</span>}
      </h2>
      {(items.length > atFirst || filter) && (
        <Filter label={`Filter ${title.toLowerCase()}`} value={filter} onChange={setFilter} />
      )}
      {found.length === 0 ? (
        <p class="none">{filter ? 'Nothing matches.' : none}</p>
      ) : (
        <ul>{(all ? found : found.slice(0, atFirst)).map(children)}</ul>
      )}
      {found.length > atFirst && (
        <button type="button" class="button small" onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${found.length}`}
        </button>
      )}
      {footer}
    </section>
  );
}
