// The dashboard's routes. The files in types/ describe them. Times are epoch milliseconds, and a failure is `{error}`
// with a status of 400 or more: 401 without the secret.
import { Hono } from 'hono';
import type { Context } from '../core/config/context.js';
import { reading } from './routes/reading.js';
import { sending } from './routes/sending.js';
import { steering } from './routes/steering.js';
import { watching } from './routes/watching.js';

export function api(context: Context, stopping: AbortSignal): Hono {
  return new Hono()
    .route('/', watching(context, stopping))
    .route('/', reading(context))
    .route('/', sending(context))
    .route('/', steering(context));
}
