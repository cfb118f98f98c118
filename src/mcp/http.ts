// MCP over Streamable HTTP. A request carries all that is needed to serve it, so any process on the store can.

import { randomUUID } from 'node:crypto';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { isRecord } from '../base/files.js';
import { sha256 } from '../base/hash.js';
import type { ClientProfile } from '../clients/client.js';
import { callerOf, profileOf } from '../clients/index.js';
import type { Context } from '../core/config/context.js';
import { REVOKED, TokenConnection } from '../core/connections/token.js';
import { announceCancellation } from '../core/connections/token-news.js';
import { findToken, type Token } from '../core/connections/tokens.js';
import { callTool, Interruption, type ToolOutcome } from './call.js';
import { Outbox } from './outbox.js';
import { Scripts } from './scripts.js';
import { serverFor, type ToolRequest } from './server.js';

const SESSION_HEADER = 'mcp-session-id';

/** One request and its response. */
export interface Exchange {
  request: Request;
  /** The request's body: one JSON-RPC message. */
  message: Record<string, unknown>;
  /** Settles when the exchange is over: true if the whole response has left the process. */
  written: Promise<boolean>;
}

/** A 2025 client names itself only at the start, but repeats its session id. So the id holds the name, and we hold nothing. */
function newSessionId({ params }: Exchange['message']): string {
  const name = isRecord(params) && isRecord(params.clientInfo) ? params.clientInfo.name : undefined;
  return `${randomUUID()}.${Buffer.from(typeof name === 'string' ? name.slice(0, 100) : '').toString('base64url')}`;
}

function clientInSessionId(id: string | null): string {
  return Buffer.from(id?.split('.')[1] ?? '', 'base64url').toString();
}

/** What one process does for one token. */
export class TokenSession {
  readonly #token: Token;
  #connection: TokenConnection;
  readonly #outbox = new Outbox();
  readonly #scripts = new Scripts();
  /** The requests in progress, each with the key by which a cancellation names it. */
  readonly #running = new Map<AbortController, string>();

  constructor(context: Context, token: Token) {
    this.#token = token;
    this.#connection = new TokenConnection(context, token);
  }

  get running(): number {
    return this.#running.size;
  }

  /** Ends the waits in progress. Each call still gives its result, with these words after it. */
  interrupt(why: string): void {
    for (const control of this.#running.keys()) control.abort(new Interruption(why));
  }

  async serve({ request, message, written }: Exchange): Promise<Response> {
    const sessionId = request.headers.get(SESSION_HEADER);
    // Request ids are unique only within a session.
    const keyOf = (id: unknown): string =>
      sessionId === null ? randomUUID() : sha256(JSON.stringify([sessionId, id]));
    if (message.method === 'notifications/cancelled' && isRecord(message.params) && sessionId !== null) {
      const cancelled = keyOf(message.params.requestId);
      if (!this.cancel(cancelled)) await announceCancellation(this.#connection.context.store, this.#token, cancelled);
    }

    const key = keyOf(message.id);
    const control = new AbortController();
    if (message.id !== undefined) this.#running.set(control, key);
    void written.then(() => {
      this.#running.delete(control);
      control.abort();
    });

    const handler = createMcpHandler(
      () =>
        serverFor(async (call) => {
          const client = profileOf(call.clientName ?? clientInSessionId(sessionId));
          const outcome = await this.#call(call, client, control.signal);
          const { handover } = outcome;
          if (handover && !this.#running.has(control)) await handover.abandon();
          else if (handover) {
            this.#outbox.expect(key, handover, new AbortController().signal, !client.cancelsFinishedCalls);
            this.#outbox.sending(key, () => written);
          }
          return outcome;
        }),
      // A stream has keep-alives, so that a proxy does not take a wait for a dead connection.
      { responseMode: 'sse' },
    );
    if (message.method === 'subscriptions/listen') control.signal.addEventListener('abort', () => void handler.close());
    const response = await handler.fetch(request, { parsedBody: message });
    if (message.method === 'initialize' && response.ok) response.headers.set(SESSION_HEADER, newSessionId(message));
    return response;
  }

  /** A 2025 client leaves the connection of a cancelled call open, and drops what comes on it. False if it is not running here. */
  cancel(key: string): boolean {
    this.#outbox.cancelled(key);
    const [control] = [...this.#running].find(([, running]) => running === key) ?? [];
    control?.abort();
    return control !== undefined && this.#running.delete(control);
  }

  async #call({ name, args, meta }: ToolRequest, client: ClientProfile, signal: AbortSignal): Promise<ToolOutcome> {
    const { context, awaited } = this.#connection;
    if (this.#connection.client !== client.name)
      this.#connection = new TokenConnection(context, this.#token, client.name, awaited);
    const connection = this.#connection;
    const { subagent, fromScript } = callerOf(meta, args);
    const scripts = fromScript ? this.#scripts : undefined;
    const outcome = await callTool(name, args, { connection, client, signal, subagent, scripts });
    // A wait may have been ended by a message that was sent just after the token was revoked.
    if (await findToken(connection.context.store, this.#token.hash).catch(() => true)) return outcome;
    await outcome.handover?.abandon();
    return { text: REVOKED.message, isError: true };
  }
}
