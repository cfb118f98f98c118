import type { Position } from './feed.js';

const NEAR_PX = 300;
const AT_END_PX = 24;
const STEP_PX = 120;

/** Keeps the reader's place while messages come and go: at the end if following, else at the message in view. */
export class Scroller {
  element: HTMLElement | null = null;
  following = true;
  #top = 0;
  #anchor: { row: HTMLElement; offset: number } | undefined;

  get position(): Position {
    const { scrollTop = 0, clientHeight = 0 } = this.element ?? {};
    const shown = clientHeight > 0;
    return {
      following: this.following,
      nearTop: shown && scrollTop < NEAR_PX,
      nearBottom: shown && this.#below() < NEAR_PX,
    };
  }

  get atEnd(): boolean {
    return this.#below() < AT_END_PX;
  }

  /** The rows of which some part can be seen. */
  get inView(): HTMLElement[] {
    const { scrollTop = 0, clientHeight = 0 } = this.element ?? {};
    return this.#rows().filter(
      (row) => row.offsetTop + row.offsetHeight > scrollTop && row.offsetTop < scrollTop + clientHeight,
    );
  }

  /** Notes where the reader is. `current` says that the window ends with the room's newest message. */
  measure(current: boolean): void {
    if (!this.element?.clientHeight) return;
    const top = this.element.scrollTop;
    if (this.atEnd) this.following ||= current;
    else if (top < this.#top) this.following = false;
    this.#top = top;
    const row = this.following ? undefined : this.#rows().find((one) => one.offsetTop + one.offsetHeight > top);
    this.#anchor = row && { row, offset: row.offsetTop - top };
  }

  restore(): void {
    if (!this.element?.clientHeight) return;
    const { row, offset = 0 } = this.#anchor ?? {};
    const anchored = row?.isConnected ? row.offsetTop - offset : this.element.scrollTop;
    const top = this.following ? this.element.scrollHeight : anchored;
    if (Math.abs(top - this.element.scrollTop) >= 1) this.element.scrollTop = top;
    this.#top = this.element.scrollTop;
  }

  /** Goes to a message, or to the nearest that is kept. */
  reveal(id: number): void {
    const rows = this.#rows();
    const row = rows.find((one) => Number(one.dataset.id) >= id) ?? rows.at(-1);
    if (!row || !this.element) return;
    this.element.scrollTop = row.offsetTop - Math.max(16, (this.element.clientHeight - row.offsetHeight) / 2);
    row.focus({ preventScroll: true });
    this.following = false;
    this.measure(false);
  }

  /** Focuses the row before or after one. A row that is taller than the window is scrolled through first. */
  step(row: HTMLElement, direction: 1 | -1): void {
    if (!this.element) return;
    const { scrollTop, clientHeight } = this.element;
    const hidden =
      direction < 0 ? scrollTop - row.offsetTop : row.offsetTop + row.offsetHeight - scrollTop - clientHeight;
    if (row.offsetHeight > clientHeight && hidden > 1) this.element.scrollTop += direction * Math.min(hidden, STEP_PX);
    else {
      const rows = this.#rows();
      const next = rows[rows.indexOf(row) + direction];
      next?.focus({ preventScroll: true });
      next?.scrollIntoView({ block: 'nearest' });
    }
    this.measure(false);
  }

  #below(): number {
    return this.element ? this.element.scrollHeight - this.element.scrollTop - this.element.clientHeight : 0;
  }

  #rows(): HTMLElement[] {
    return [...(this.element?.querySelectorAll<HTMLElement>('[data-id]') ?? [])];
  }
}
