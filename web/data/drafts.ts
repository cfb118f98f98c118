import { useEffect, useReducer } from 'preact/hooks';

export interface Draft {
  text: string;
  reply?: { id: number; sender: string; excerpt: string } | undefined;
}

const drafts = new Map<string, Draft>();
const listeners = new Set<(value: undefined) => void>();

function stored(name: string): Draft | undefined {
  try {
    const draft = JSON.parse(sessionStorage.getItem(`draft ${name}`) ?? 'null') as Draft | null;
    return typeof draft?.text === 'string' ? draft : undefined;
  } catch {
    return undefined;
  }
}

export function readDraft(name: string): Draft {
  return drafts.get(name) ?? stored(name) ?? { text: '' };
}

export function changeDraft(name: string, change: Partial<Draft>): void {
  const draft = { ...readDraft(name), ...change };
  drafts.set(name, draft);
  try {
    if (draft.text || draft.reply) sessionStorage.setItem(`draft ${name}`, JSON.stringify(draft));
    else sessionStorage.removeItem(`draft ${name}`);
  } catch {
    // With storage full or forbidden, a draft lasts until the page is reloaded.
  }
  for (const listener of listeners) listener(undefined);
}

/** A draft outlives its composer, and a reload of the tab. */
export function useDraft(name: string): Draft {
  const [, redraw] = useReducer<number, undefined>((count) => count + 1, 0);
  useEffect(() => {
    listeners.add(redraw);
    redraw(undefined);
    return () => void listeners.delete(redraw);
  }, []);
  return readDraft(name);
}
