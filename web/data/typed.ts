import { changeDraft, readDraft, useDraft } from './drafts.js';

interface Typed {
  text: string;
  set(text: string): void;
  /** Once `text` is stored. What was typed since stays. */
  clear(): void;
}

/** The text of a field, kept as a draft is. */
export function useTyped(name: string): Typed {
  const { text } = useDraft(name);
  return {
    text,
    set: (typed) => changeDraft(name, { text: typed }),
    clear() {
      const now = readDraft(name).text;
      changeDraft(name, { text: now.startsWith(text) ? now.slice(text.length) : now, attempt: undefined });
    },
  };
}
