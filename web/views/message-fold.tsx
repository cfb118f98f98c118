import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../text/format.js';

const MOST_LINES = 40;
const MOST_CHARACTERS = 4000;

/** Shows only the start of `children` while `text`, which they show, is very long. */
export function MessageFold({ text, children }: { text: string; children: ComponentChildren }) {
  const [open, setOpen] = useState<boolean | undefined>(undefined);
  const frame = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (open === false) button.current?.scrollIntoView({ block: 'nearest' });
  }, [open]);

  const lines = text.split('\n').length;
  if (lines <= MOST_LINES && text.length <= MOST_CHARACTERS) return <>{children}</>;

  function revealFocused({ target }: FocusEvent): void {
    if (!(target instanceof Element) || !frame.current) return;
    if (target.getBoundingClientRect().top >= frame.current.getBoundingClientRect().bottom) setOpen(true);
  }

  const size = lines > MOST_LINES ? counted(lines, 'line') : counted(text.length, 'character');
  return (
    <>
      <div class={open ? undefined : 'message-fold'} ref={frame} onFocusIn={revealFocused}>
        {children}
      </div>
      <button type="button" class="link unfold" aria-expanded={!!open} ref={button} onClick={() => setOpen(!open)}>
        {open ? 'Show less' : `Show all ${size}`}
      </button>
    </>
  );
}
