import { errorText } from '../../src/base/errors.js';
import type { ApiMessage } from '../../src/http/types/messages.js';
import { api } from './api.js';

const MOST_MESSAGES = 300;
const RETRY_MS = 1500;

/** Where the reader is in the window. */
export interface Position {
  following: boolean;
  nearTop: boolean;
  nearBottom: boolean;
}

interface Stretch {
  messages: ApiMessage[];
  /** Whether there are messages before these. */
  older: boolean;
  /** The number up to which nothing is missing. */
  upTo: number;
}

/** A bounded, unbroken stretch of a room's messages. It grows only from its own ends, one request at a time. */
export class Feed {
  stretch: Stretch | undefined;
  error: string | undefined;
  #wanted: { around: number | undefined } | undefined;
  #busy = false;

  constructor(
    private readonly room: number,
    private readonly changed: () => void,
  ) {}

  get opening(): boolean {
    return this.#wanted !== undefined;
  }

  /** Asks for the stretch around a message, or for the newest. */
  open(around?: number): void {
    this.#wanted = { around };
  }

  /** Fetches what the reader needs next, if anything. Call it after every change. */
  async advance(lastId: number, position: Position): Promise<void> {
    const wanted = this.#wanted;
    const request = this.#busy ? undefined : this.#next(lastId, position);
    if (!request) return;
    this.#busy = true;
    try {
      const stretch = await request;
      this.error = undefined;
      if (this.#wanted === wanted) [this.stretch, this.#wanted] = [stretch, undefined];
    } catch (error) {
      this.error = errorText(error);
      this.changed();
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    this.#busy = false;
    this.changed();
  }

  #next(lastId: number, { following, nearTop, nearBottom }: Position): Promise<Stretch> | undefined {
    if (this.#wanted) return this.#around(this.#wanted.around);
    if (!this.stretch) return undefined;
    const { messages, older, upTo } = this.stretch;
    const behind = lastId - upTo;
    if (following && behind > MOST_MESSAGES) return this.#around(undefined);
    if (behind > 0 && (following || nearBottom || messages.length + behind <= MOST_MESSAGES))
      return this.#newer(this.stretch, lastId);
    // A full window that is near both ends would otherwise swing between them.
    const full = nearBottom && messages.length >= MOST_MESSAGES;
    return older && nearTop && !full ? this.#older(this.stretch) : undefined;
  }

  async #around(id: number | undefined): Promise<Stretch> {
    const before = await api.messages(this.room, id === undefined ? {} : { before: id + 1 });
    const after =
      id === undefined ? [] : (await api.messages(this.room, { after: before.messages.at(-1)?.id ?? id })).messages;
    const messages = [...before.messages, ...after];
    return { messages, older: before.more, upTo: messages.at(-1)?.id ?? 0 };
  }

  async #newer({ messages, older, upTo }: Stretch, lastId: number): Promise<Stretch> {
    const page = await api.messages(this.room, { after: upTo, count: 100 });
    const all = [...messages, ...page.messages];
    return {
      messages: all.slice(-MOST_MESSAGES),
      older: older || all.length > MOST_MESSAGES,
      upTo: Math.max(all.at(-1)?.id ?? 0, page.more ? 0 : lastId),
    };
  }

  async #older({ messages, upTo }: Stretch): Promise<Stretch> {
    const page = await api.messages(this.room, { before: messages[0]?.id });
    const all = [...page.messages, ...messages];
    const kept = all.slice(0, MOST_MESSAGES);
    return { messages: kept, older: page.more, upTo: kept.length < all.length ? (kept.at(-1)?.id ?? 0) : upTo };
  }
}
