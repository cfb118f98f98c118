import { watchable } from './watchable.js';

export interface Draft {
  text: string;
  reply?: { id: number; sender: string; excerpt: string } | undefined;
  quiet?: boolean | undefined;
  /** The last send, while it is not known to be stored. `message` is what it held, as JSON, and `text` what was typed. */
  attempt?: { key: string; message: string; text: string } | undefined;
}

const drafts = new Map<string, Draft>();
const { changed, useChanges } = watchable();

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
  // Words that are deleted and typed again are a new message.
  if (draft.attempt && !draft.text.startsWith(draft.attempt.text)) draft.attempt = undefined;
  drafts.set(name, draft);
  try {
    if (draft.text || draft.reply || draft.quiet) sessionStorage.setItem(`draft ${name}`, JSON.stringify(draft));
    else sessionStorage.removeItem(`draft ${name}`);
  } catch {
    // With storage full or forbidden, a draft lasts until the page is reloaded.
  }
  changed();
}

/** A draft outlives its composer, and a reload of the tab. */
export function useDraft(name: string): Draft {
  useChanges();
  return readDraft(name);
}

/** The same request has the same key until it is known to be stored, so the server can tell a repeat. */
export function keyFor(draft: string, message: object): string {
  const { attempt, text } = readDraft(draft);
  const json = JSON.stringify(message);
  const key = attempt?.message === json ? attempt.key : crypto.randomUUID();
  changeDraft(draft, { attempt: { key, message: json, text: text.trimEnd() } });
  return key;
}
