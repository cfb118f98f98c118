import type { Scroller } from '../data/scroller.js';

const CONTROLS = 'a[href], button, summary, [tabindex="0"]';

/**
 * Makes the list of messages one tab stop: Tab passes through the current row and its controls, and arrows change rows.
 * The list and an empty element after it catch the focus as it arrives. The controls of other rows are skipped and not
 * given a negative tabindex, so a row needs no knowledge of this and is not drawn again when the focus moves.
 */
export class ConversationKeys {
  /** The element after the list. */
  end: HTMLElement | null = null;
  #last: HTMLElement | undefined;
  #hadFocus = false;
  #leaving = false;

  constructor(private readonly scroller: Scroller) {}

  /** Call it before the rows change, and `restore` after. */
  measure(): void {
    this.#hadFocus = this.scroller.element?.contains(document.activeElement) ?? false;
  }

  restore(): void {
    if (this.#hadFocus && document.activeElement === document.body) this.#enter();
    this.#hadFocus = false;
  }

  onFocus({ target }: FocusEvent): void {
    if (this.#leaving || !(target instanceof HTMLElement)) return;
    const row = target.closest<HTMLElement>('[data-id]');
    if (row) this.#last = row;
    else if (target.matches(':focus-visible')) this.#enter();
  }

  onKeyDown(event: KeyboardEvent, jump: (to: 'first' | 'last') => void): void {
    const { key, target, shiftKey } = event;
    if (!(target instanceof HTMLElement) || event.altKey || event.metaKey) return;
    const row = target.closest<HTMLElement>('[data-id]');
    if (key === 'Tab') {
      const controls = [...(row?.querySelectorAll(CONTROLS) ?? [])];
      if (shiftKey && target === row) this.#leaveFrom(this.scroller.element);
      else if (!shiftKey && (!row || target === controls.at(-1))) this.#leaveFrom(this.end);
    } else if (shiftKey) return;
    else if (key === 'Home' || key === 'End') {
      event.preventDefault();
      jump(key === 'Home' ? 'first' : 'last');
    } else if (key === 'ArrowUp' || key === 'ArrowDown') {
      event.preventDefault();
      if (row && this.scroller.inView.includes(row)) this.scroller.step(row, key === 'ArrowUp' ? -1 : 1);
      else this.#enter();
    }
  }

  /** Focuses the row that last had the focus if it is in view, else the lowest that is. */
  #enter(): void {
    const { inView, element } = this.scroller;
    (inView.find((row) => row === this.#last) ?? inView.at(-1) ?? element)?.focus({ preventScroll: true });
  }

  /** The browser then moves on from this edge, as it handles the key. */
  #leaveFrom(edge: HTMLElement | null): void {
    this.#leaving = true;
    edge?.focus({ preventScroll: true });
    this.#leaving = false;
  }
}
