import { useId, useState } from 'preact/hooks';
import { Avatar } from './parts.js';

const MOST_OPTIONS = 8;
const BEFORE_CARET = /(?:^|[\s(])@([\p{L}\p{M}\p{Nd}_-]{0,32})$/u;
/** With the space after it, since a completed name brings its own. */
const REST_OF_WORD = /^[\p{L}\p{M}\p{Nd}_-]* ?/u;

function plain(name: string): string {
  return name.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

/** Completes the `@word` at the caret. `replace` is given the range of the text to change. */
export function useCompletion(names: string[], replace: (text: string, start: number, end: number) => void) {
  const id = useId();
  const [word, setWord] = useState<{ typed: string; start: number; end: number; index: number } | undefined>(undefined);
  const options = word
    ? [...names, 'all'].filter((name) => plain(name).startsWith(plain(word.typed))).slice(0, MOST_OPTIONS)
    : [];
  const index = Math.min(word?.index ?? 0, options.length - 1);
  const open = options.length > 0;
  const close = (): void => setWord(undefined);

  function choose(name: string | undefined): void {
    if (word && name) replace(`@${name} `, word.start, word.end);
    close();
  }

  function look({ value, selectionStart: caret }: HTMLTextAreaElement): void {
    const typed = BEFORE_CARET.exec(value.slice(Math.max(0, caret - 40), caret))?.[1];
    const end = caret + (REST_OF_WORD.exec(value.slice(caret))?.[0].length ?? 0);
    setWord(typed === undefined ? undefined : { typed, start: caret - typed.length - 1, end, index: 0 });
  }

  /** Whether the key was the list's. */
  function takes({ key, shiftKey }: KeyboardEvent): boolean {
    if (!word || !open) return false;
    const step = key === 'ArrowDown' ? 1 : key === 'ArrowUp' ? -1 : 0;
    if (step) setWord({ ...word, index: (index + step + options.length) % options.length });
    else if ((key === 'Enter' || key === 'Tab') && !shiftKey) choose(options[index]);
    else {
      if (['Escape', 'ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) close();
      return key === 'Escape';
    }
    return true;
  }

  const list = open && (
    <div class="completions" role="listbox" id={id} aria-label="Names">
      {options.map((name, at) => (
        <div
          key={name}
          id={`${id}-${at}`}
          role="option"
          tabIndex={-1}
          aria-selected={at === index}
          onMouseDown={(event) => {
            event.preventDefault();
            choose(name);
          }}
        >
          <Avatar name={name} />
          {name}
        </div>
      ))}
    </div>
  );
  const attributes = open ? { 'aria-controls': id, 'aria-activedescendant': `${id}-${index}` } : {};
  return { open, list, attributes, look, takes, close };
}
