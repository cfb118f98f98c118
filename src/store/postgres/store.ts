import { sleep, steadyNow } from '../../base/clock.js';
import { StoreFailure } from '../../base/errors.js';
import { once } from '../../base/once.js';
import { ring } from '../bells.js';
import { touch } from '../migrations/index.js';
import { type LockHolder, lockedBy, Overdue } from '../queue.js';
import type { Store, StoreAddress, StoreOptions, Topic, Tx } from '../store.js';
import { addressProblem, describeAddress } from './address.js';
import { DatabaseFault, Silence, withRemedy } from './failures.js';
import { findHolder, writerName } from './holder.js';
import { GREETING_MS, Link } from './link.js';
import { Listener } from './listener.js';
import { type Locks, OutOfScope } from './locks.js';
import type { Terms } from './opening.js';
import { Outage } from './outage.js';
import { SchemaDue } from './schema.js';
import { SharedReads } from './shared-reads.js';
import { CommitInDoubt, Transactor, WrongClock } from './transactor.js';

const RECONNECT_MS = 200;
/** However near its deadline, work gives the server this long to show that it is there. */
const LEAST_GREETING_MS = 1000;
const PINGS = 5;
/** Behind a pooler a write waits for a lock in spells this long, and between them leaves its session to those who read. */
const SPELL_MS = 300;

/** One call of `read` or `write`, through all its attempts. */
interface Request<T> {
  work: (tx: Tx) => Promise<T>;
  locks: Locks;
  deadline: number;
  /** When the store's patience ends. Time in the queue counts. */
  patientUntil: number;
}

/** Holds one connection for its transactions, and a second one to listen, and to read while a write waits for a lock. */
export class PostgresStore implements Store {
  /** A hint is lost only with the connection, and then every watcher is told, so the poll can be slow. */
  readonly pollMs = 3000;
  readonly recovery =
    'Restore the database from a backup, or `export` the room, which saves all that can be read, `forget` it and `import` the file.';
  readonly location: string;
  readonly #home: string;
  readonly #url: string;
  readonly #patienceMs: number;
  readonly #writer: () => string;
  readonly #main: Link;
  readonly #second: Link;
  readonly #listener: Listener;
  readonly #silence: Outage;
  readonly #refusal: Outage;
  readonly #sharedReads = new SharedReads();
  readonly #transactor: Transactor;

  constructor(url: string, { home, machine }: StoreAddress, { clock, patienceMs = 10_000 }: StoreOptions = {}) {
    this.location = describeAddress(url);
    this.#url = url;
    this.#home = home;
    this.#patienceMs = patienceMs;
    this.#writer = once(() => writerName(machine));
    this.#main = new Link(url, patienceMs);
    this.#second = new Link(url, patienceMs);
    this.#listener = new Listener(this.#second);
    this.#silence = new Outage(home, this.location);
    this.#refusal = new Outage(home, `${this.location} refuses`);
    this.#transactor = new Transactor(this.location, machine, clock);
  }

  get epoch(): number {
    return this.#transactor.epoch;
  }

  read<T>(work: (tx: Tx) => Promise<T>, deadline?: number): Promise<T> {
    const run = <All>(all: (tx: Tx) => Promise<All>): Promise<All> =>
      this.#enqueue(this.#request(all, 'none', deadline));
    return deadline === undefined ? run(work) : this.#sharedReads.read(work, run);
  }

  write<T>(work: (tx: Tx) => Promise<T>, rooms?: number[], deadline?: number): Promise<T> {
    return this.#enqueue(this.#request(work, rooms ?? 'all', deadline));
  }

  watch(topic: Topic, onChange: () => void): () => void {
    return addressProblem(this.#url) ? () => {} : this.#listener.watch(topic, onChange);
  }

  relayToFile(bell: string): void {
    this.watch(bell, () => ring(this.#home, bell));
  }

  /** PostgreSQL has no such check that an ordinary user may run. */
  async isIntact(): Promise<boolean> {
    return true;
  }

  /** A write would outwait a suspended process, whose transaction the server ends, and so would never name it. */
  async tryWriting(): Promise<void> {
    await this.read(async () => {});
    const holder = await this.#holder(this.#main, 'all');
    if (holder?.suspended) throw lockedBy(`The store at ${this.location}`, holder);
    await this.write(touch);
  }

  /** The quickest of a few, because a busy machine only ever adds time. */
  roundTripMs(): Promise<number> {
    return this.read(async (tx) => {
      const times: number[] = [];
      while (times.length < PINGS) {
        const sent = steadyNow();
        await tx.get('SELECT 1');
        times.push(steadyNow() - sent);
      }
      return Math.min(...times);
    });
  }

  async close(): Promise<void> {
    this.#listener.close();
    await this.#main.close();
    await this.#second.close();
  }

  #request<T>(work: (tx: Tx) => Promise<T>, locks: Locks, deadline = Infinity): Request<T> {
    return { work, locks, deadline, patientUntil: steadyNow() + this.#patienceMs };
  }

  async #enqueue<T>(request: Request<T>): Promise<T> {
    const on = (link: Link, overtake?: () => Promise<T>): Promise<T> =>
      link.queue.run(() => this.#persist(link, request), request.deadline, overtake);
    try {
      this.#refuseIfDown(request);
      return await on(this.#main, request.locks === 'none' ? () => on(this.#second) : undefined);
    } catch (error) {
      const locked = error instanceof Overdue ? error.blocked : error instanceof DatabaseFault && error.lockTimeout;
      if (!locked) throw withRemedy(error, this.#url);
      const link = this.#main.queue.isIdle ? this.#main : this.#second;
      throw lockedBy(`The store at ${this.location}`, await this.#holder(link, request.locks));
    }
  }

  #holder(link: Link, locks: Locks): Promise<LockHolder | undefined> {
    return link.queue
      .run(async () => findHolder(await link.connect(LEAST_GREETING_MS), locks), steadyNow() + LEAST_GREETING_MS)
      .catch(() => undefined);
  }

  /** Work without a deadline still tries, unless it has used up its patience in the queue. */
  #refuseIfDown({ deadline, patientUntil }: Request<unknown>): void {
    if ((deadline !== Infinity || steadyNow() > patientUntil) && this.#silence.isKnown)
      throw new DatabaseFault('it did not answer a moment ago');
  }

  /** Runs the work again for as long as what stopped it can be mended, or may pass. */
  async #persist<T>(link: Link, request: Request<T>): Promise<T> {
    let schemaDue = false;
    let checksClock = true;
    for (;;) {
      this.#refuseIfDown(request);
      const terms = this.#terms(link, request);
      try {
        const connection = await link.connect(terms.greetingMs);
        if (schemaDue) await this.#transactor.prepare(connection, terms);
        const result = await this.#transactor.run(connection, terms, request.work, checksClock);
        this.#silence.clear();
        this.#refusal.clear();
        return result;
      } catch (error) {
        if (error instanceof OutOfScope) request.locks = error.needed;
        else if (error instanceof WrongClock) checksClock = false;
        else if (error instanceof SchemaDue && !schemaDue) schemaDue = true;
        else if (!(error instanceof CommitInDoubt)) await this.#pauseOrGiveUp(error, link, request);
        else if (await this.#wasCommitted(link)) return error.result as T;
        else await this.#pauseOrGiveUp(error.cause, link, request);
      }
    }
  }

  #terms(link: Link, { locks, deadline }: Request<unknown>): Terms {
    const leftMs = Math.min(deadline - steadyNow(), this.#patienceMs);
    return {
      locks,
      greetingMs: Math.min(Math.max(leftMs, LEAST_GREETING_MS), GREETING_MS),
      lockMs: link.isDirect ? leftMs : Math.min(leftMs, SPELL_MS),
      patienceMs: this.#patienceMs,
      writer: this.#writer,
      onBlocked: (blocked) => link.queue.setBlocked(blocked),
    };
  }

  /** A database that we have reached before is given time to restart. One that we never reached is refused at once. */
  async #pauseOrGiveUp(error: unknown, link: Link, { deadline, patientUntil }: Request<unknown>): Promise<void> {
    if (!(error instanceof DatabaseFault)) throw error;
    const mayRestart = error.lostConnection && this.epoch !== 0;
    const leftMs = Math.min(deadline, patientUntil) - steadyNow();
    if (error.lockTimeout && !link.isDirect && leftMs > 0)
      return sleep(Math.min((0.5 + Math.random()) * SPELL_MS, leftMs));
    // An old connection can die alone, as when a laptop has slept. Only a new one that fails shows the database to be down.
    if (!link.established) {
      // A database that is restarting refuses connections, so one that is silent is not waited for.
      const outage = error instanceof Silence ? this.#silence : mayRestart && leftMs <= 0 ? this.#refusal : undefined;
      outage?.record();
      // A refusal comes at once, so every hook still tries, but none waits.
      if (outage || (mayRestart && deadline !== Infinity && this.#refusal.isKnown)) throw error;
    }
    if (!(mayRestart || error.deadlock) || leftMs <= 0) throw error;
    await sleep(Math.min(Math.random() * RECONNECT_MS, leftMs));
  }

  /** No deadline cuts this short: the caller must not take a write that was saved for one that failed. */
  async #wasCommitted(link: Link): Promise<boolean> {
    try {
      return await this.#persist(
        link,
        this.#request((tx) => this.#transactor.marks.lastWasCommitted(tx), 'all'),
      );
    } catch {
      throw new StoreFailure(
        `The store at ${this.location} went away while saving, so it is unknown whether this took effect.`,
        'When it is back, check with read_messages before you repeat it.',
      );
    }
  }
}
