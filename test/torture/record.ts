// What the clients saw during a run. Times are those of the one process that plays all the clients.

/** What a frozen holder of the store's lock, or a slow machine, may cause. */
export const STORE_BUSY = /is locked by another process|cannot be reached|went away while saving/;

export interface Span {
  from: number;
  until: number;
}

/** A server or a hook command. */
export interface Reader {
  /** It was killed, or is a hook that was held up for long enough to give up. */
  crashed: boolean;
  freezes: Span[];
}

export interface Send {
  tag: string;
  sender: string;
  /** From the call to its result. */
  span: Span;
  /** The message's number if it was acknowledged. */
  outcome: number | 'refused' | 'unknown';
}

/** One result that held messages. */
export interface Delivery {
  name: string;
  session: number;
  reader: Reader;
  at: number;
  ids: number[];
}

/** From when a session was told that it has something, until it asked to give it up or was killed. */
export interface Tenure extends Span {
  what: string;
  session: number;
}

/** The hook before an edit, from its start to its answer. */
export interface Edit extends Span {
  file: string;
  session: number;
  by: 'command' | 'server';
  /** The process that ran the hook. */
  reader: Reader;
  outcome: 'denied' | 'allowed' | 'killed';
}

export interface StoredMessage {
  id: string;
  sender: string;
  content: string;
  to?: string[];
  replyTo?: string;
}

export class RunRecord {
  readonly sends: Send[] = [];
  readonly deliveries: Delivery[] = [];
  /** A question returns its answer even if a hook has shown it meanwhile, so these are never repeats. */
  readonly answers: { name: string; id: number }[] = [];
  /** From a session's first result to the start of a wait that left nothing unseen. */
  readonly caughtUp: Tenure[] = [];
  readonly names: Tenure[] = [];
  readonly claims: Tenure[] = [];
  /** The keeper's claims, which last for the whole run. */
  readonly kept: Tenure[] = [];
  readonly edits: Edit[] = [];
  /** Faults that were plain as they happened. */
  readonly faults: string[] = [];
  readonly counts = {
    serverKills: 0,
    hookKills: 0,
    killsInCall: 0,
    killsUnderHook: 0,
    freezes: 0,
    calls: 0,
    hooks: 0,
    storeBusy: 0,
  };

  get kills(): number {
    return this.counts.serverKills + this.counts.hookKills;
  }

  knownNames(): string[] {
    return [...new Set(this.names.map(({ what }) => what))];
  }
}
