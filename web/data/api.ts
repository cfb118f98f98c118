import type { MessagePage } from '../../src/http/types/messages.js';
import type { NewMessage, Posted, Previewed } from '../../src/http/types/sending.js';
import { credentials } from './access.js';

const TIMEOUT_MS = 20_000;

/** The request may or may not have had its effect. */
export class NoAnswer extends Error {}

function noAnswer(): never {
  throw new NoAnswer('The server did not answer. Check that agent-messaging serve is running.');
}

export async function call<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(`/api/${path}`, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: { ...credentials(), ...(body && { 'Content-Type': 'application/json' }) },
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  }).catch(noAnswer);
  if (response.ok) return (await response.json().catch(noAnswer)) as T;
  const { error } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(error ?? `The server answered with status ${response.status}.`);
}

export function parameters(values: Record<string, string | number | undefined>): URLSearchParams {
  return new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
}

export const api = {
  messages: (room: number, span: { before?: number; after?: number; count?: number }) =>
    call<MessagePage>(`rooms/${room}/messages?${parameters(span)}`),
  search: (room: number, query: string, before?: number) =>
    call<MessagePage>(`rooms/${room}/search?${parameters({ query, before })}`),
  send: (room: number, message: NewMessage) => call<Posted>(`rooms/${room}/messages`, message),
  preview: (room: number, message: NewMessage) => call<Previewed>(`rooms/${room}/preview`, message),
};
