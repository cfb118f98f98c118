import type { MessagePage } from '../../src/http/types/messages.js';
import type { NewMessage, Posted } from '../../src/http/types/sending.js';

const TIMEOUT_MS = 20_000;

export async function call<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(`/api/${path}`, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...(body && { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error('The server did not answer. Check that agent-messaging serve is running.');
  });
  if (response.ok) return (await response.json()) as T;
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
};

/** EventSource does not tell why it failed, so this asks again. */
export async function lacksSecret(): Promise<boolean> {
  const response = await fetch('/api/events', { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  void response?.body?.cancel().catch(() => {});
  return response?.status === 401;
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
