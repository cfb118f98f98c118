// Reading what the dashboard's routes are sent.
import type { HonoRequest } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { BadInput } from '../base/errors.js';
import { isRecord } from '../base/files.js';
import type { Context } from '../core/config/context.js';
import { roomExists } from '../core/rooms/rooms.js';
import { toInteger } from '../core/values.js';

export function optional<T>(value: unknown, read: (value: unknown) => T): T | undefined {
  return (value ?? '') === '' ? undefined : read(value);
}

export async function bodyOf(request: HonoRequest): Promise<Record<string, unknown>> {
  const body: unknown = await request.json().catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
  });
  if (!isRecord(body)) throw new BadInput('The request must hold a JSON object.', '');
  return body;
}

export async function roomOf({ store }: Context, request: HonoRequest): Promise<number> {
  const key = toInteger('room', request.param('key' as never), 1);
  if (!(await roomExists(store, key)))
    throw new HTTPException(404, { message: 'There is no such room. Choose one from the list.' });
  return key;
}
