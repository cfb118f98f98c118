// Sends drafts. A send may outlast its composer, so its state is kept here, under the draft's name.

import { useLayoutEffect } from 'preact/hooks';
import { errorText } from '../../src/base/errors.js';
import type { NewMessage, Posted } from '../../src/http/types/sending.js';
import { api, NoAnswer } from './api.js';
import { changeDraft, type Draft, keyFor, readDraft } from './drafts.js';
import { watchable } from './watchable.js';

export type Address = Omit<NewMessage, 'content'>;

interface Failed {
  draft: string;
  content: string;
  error: string;
  /** To the page that has the draft. */
  link: string;
}

const underWay = new Set<string>();
const failures = new Map<string, Failed>();
/** The drafts whose composer is on the page. */
const shown = new Set<string>();
const { changed, useChanges } = watchable();

export function messageOf({ text, reply, quiet }: Draft, address: Address | undefined): NewMessage {
  return { content: text.trimEnd(), replyTo: reply?.id, quiet: quiet || undefined, ...address };
}

/** What was typed while it was on its way stays. */
function clearSent(draft: string, sent: Draft): void {
  const now = readDraft(draft);
  changeDraft(draft, {
    text: now.text.startsWith(sent.text) ? now.text.slice(sent.text.length) : now.text,
    reply: now.reply?.id === sent.reply?.id ? undefined : now.reply,
    quiet: now.quiet && !sent.quiet,
    attempt: undefined,
  });
}

/** Gives nothing if the draft is blank or already on its way, or if the send fails. */
export async function sendDraft(room: number, draft: string, address?: Address): Promise<Posted | undefined> {
  const sent = readDraft(draft);
  if (sent.text.trim() === '' || underWay.has(draft)) return undefined;
  const message = messageOf(sent, address);
  const link = location.hash;
  underWay.add(draft);
  dismissFailure(draft);
  try {
    const posted = await api.send(room, { ...message, key: keyFor(draft, message) });
    clearSent(draft, sent);
    return posted;
  } catch (error) {
    const doubt = error instanceof NoAnswer ? ' If it did arrive, sending it again will not repeat it.' : '';
    failures.set(draft, { draft, content: message.content, error: errorText(error) + doubt, link });
    return undefined;
  } finally {
    underWay.delete(draft);
    changed();
  }
}

export function dismissFailure(draft: string): void {
  failures.delete(draft);
  changed();
}

/** For the draft's composer, which shows its failure for as long as it is on the page. */
export function useSending(draft: string): { busy: boolean; error: string | undefined } {
  useChanges();
  useLayoutEffect(() => {
    shown.add(draft);
    changed();
    return () => {
      shown.delete(draft);
      changed();
    };
  }, [draft]);
  return { busy: underWay.has(draft), error: failures.get(draft)?.error };
}

/** The failed sends that no composer on the page shows. */
export function useFailuresElsewhere(): Failed[] {
  useChanges();
  return [...failures.values()].filter(({ draft }) => !shown.has(draft));
}

export const describePosted = ({ id, delivery }: Posted): string => [`Sent as #${id}.`, ...delivery].join(' ');
