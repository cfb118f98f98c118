import type { MessagePage, NewMessage, Posted } from '../../src/http/api-types.js';

const TIMEOUT_MS = 20_000;

async function call<T>(room: number, path: string, body?: object): Promise<T> {
  const response = await fetch(`/api/rooms/${room}/${path}`, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...(body && { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error('The server did not answer. Check that agent-messaging serve is running.');
  });
  if (response.ok) return (await response.json()) as T;
  const { error } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(error ?? `The server answered with status ${response.status}.`);
}

function parameters(values: Record<string, string | number | undefined>): URLSearchParams {
  return new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
}

export const api = {
  messages: (room: number, span: { before?: number; after?: number; count?: number }) =>
    call<MessagePage>(room, `messages?${parameters(span)}`),
  search: (room: number, query: string, before?: number) =>
    call<MessagePage>(room, `search?${parameters({ query, before })}`),
  send: (room: number, message: NewMessage) => call<Posted>(room, 'messages', message),
  release: (room: number, pattern: string) => call<object>(room, 'release', { pattern }),
  dismiss: (room: number, id: number) => call<object>(room, 'dismiss', { id }),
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
