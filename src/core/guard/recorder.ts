// A hook's side of the journal: its session's calls begin and end here. None of it needs the store to be writable.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { MINUTE, steadyNow, withDeadline } from '../../base/clock.js';
import { attempt } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { exactRelative } from '../../base/paths.js';
import { replaceFile } from '../../base/replace-file.js';
import { findCheckout, submodulesOf } from '../../git/checkout.js';
import { beginCall, callOf, callRows, endCalls, type NewCall } from '../../journal/calls.js';
import { hasHeadChanged } from '../../journal/head-news.js';
import { Journal } from '../../journal/journal.js';
import { wordsOf } from '../../journal/lines.js';
import { isBehind } from '../../journal/looking.js';
import { lossesToSettle } from '../../journal/losses.js';
import { pruneIfDue } from '../../journal/pruning.js';
import type { CallRow } from '../../journal/tables.js';
import { enterSession, markTurn } from '../../journal/work.js';
import type { Agent } from '../../store/agents.js';
import type { Session } from '../agents/session.js';
import type { Context } from '../config/context.js';
import { cannotRecord, keepTroubles, lookAt, type Sighted } from './looks.js';
import { type Memory, memoryFile, readMemory } from './session-memory.js';

/** What is left of a hook's time is for the guard and the mail. */
const LOOK_MS = 900;
const PATIENCE_MS = 1300;
const TOO_SLOW = 'git was too slow for a hook, so some changes have no copy and no known author';
const MOST_WORDS = 20_000;
const MOST_CHECKOUTS = 20;
/** At the end of its parent's turn, a subagent's call that is older than this is taken to be over. */
const SUBAGENT_CALL_MS = 10 * MINUTE;

/** A tool call that is about to run. Paths are absolute, with links resolved. */
export interface Planned {
  id: string;
  kind: 'edit' | 'command';
  /** The checkouts where it may write, beyond those of its paths. */
  tops: string[];
  /** All of its text, if that says what it will write. */
  text: string | undefined;
  writes: string[];
  moves?: string[];
  /** The inline scripts that it holds. */
  scripts?: string[];
  hides?: boolean;
  givesUp?: boolean;
  leavesJob?: boolean;
}

/** Where in its turn an agent is. */
export type Pause =
  /** One call has ended. Without `id` it is the oldest of its kind. */
  | { kind: 'call'; of: 'edit' | 'command' | 'other'; id: string | undefined; outlives?: boolean }
  /** All of the agent's calls have, or all of the subagent's. */
  | { kind: 'batch' }
  /** `outlives`: a command that has not ended goes on in the background. */
  | { kind: 'prompt' | 'turn' | 'interruption' | 'end'; outlives?: boolean };

/** The checkout of each folder is looked up once. */
export function byCheckout(files: string[]): Map<string, string[]> {
  const folders = [...groupBy(files, dirname)].flatMap(([folder, some]) => {
    const top = findCheckout(folder)?.top;
    return top === undefined ? [] : { top, paths: some.map((file) => exactRelative(top, file)) };
  });
  return new Map(
    [...groupBy(folders, ({ top }) => top)].map(([top, some]) => [top, some.flatMap(({ paths }) => paths)]),
  );
}

/** Anything in a script that may be a file's name, without the folders that lead up to the checkout. */
function namesInScripts(scripts: string[], top: string): string[] {
  const found = scripts.flatMap((script) =>
    [...script.matchAll(/(["'`])([^"'`\n]{1,300})\1|[\p{L}\p{N}_@./+-]{1,300}/gu)].map((match) => match[2] ?? match[0]),
  );
  const start = `${top.replaceAll('\\', '/')}/`;
  return [
    ...new Set(
      found.map((name) => (name.startsWith(start) ? name.slice(start.length) : name.replace(/^(\.\.?\/)+/, ''))),
    ),
  ];
}

export class Recorder {
  readonly #context: Context;
  readonly #session: Session;
  readonly #subagent: string | undefined;
  readonly #file: string;
  readonly #memory: Memory;
  readonly #deadline = steadyNow() + LOOK_MS;
  readonly #looks = new Map<string, Promise<Sighted>>();
  #saved: string;

  constructor(context: Context, session: Session, subagent: string | undefined) {
    this.#context = context;
    this.#session = session;
    this.#subagent = subagent;
    this.#file = memoryFile(
      context.settings.home,
      session.client,
      session.link === 'directory' ? session.directory.slice(-150) : session.id,
    );
    this.#memory = readMemory(this.#file);
    this.#saved = JSON.stringify(this.#memory);
  }

  #save(): void {
    if (JSON.stringify(this.#memory) === this.#saved || this.#memory.tops.length === 0) return;
    // Another hook of the session may have come to a checkout meanwhile.
    this.#memory.tops = [...new Set([...readMemory(this.#file).tops, ...this.#memory.tops])].slice(-MOST_CHECKOUTS);
    this.#saved = JSON.stringify(this.#memory);
    attempt(() => {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      replaceFile(this.#file, this.#saved);
    });
  }

  #keep(troubles: string[]): void {
    const { shown, unshown } = this.#memory;
    unshown.push(...troubles.filter((trouble) => !shown.includes(trouble) && !unshown.includes(trouble)));
    this.#save();
  }

  /** The agent's name, if an earlier hook has learnt it. */
  get name(): string | undefined {
    return this.#memory.agent?.name;
  }

  /** The journals of the checkouts where the session has worked. */
  async journals(): Promise<Journal[]> {
    const find = (top: string) =>
      Journal.find(this.#context.settings.home, top, this.#deadline).catch(async () => (await this.look(top)).journal);
    return (await Promise.all(this.#memory.tops.map(find))).filter((journal) => journal !== undefined);
  }

  /** At most once in a hook for a whole checkout. A slow git is not waited for: in a server, the look goes on by itself. */
  look(top: string, paths?: string[]): Promise<Sighted> {
    const inTime = async (): Promise<Sighted> => {
      const looking = lookAt(this.#context, top, paths, this.#deadline);
      const sighted = (await withDeadline(PATIENCE_MS, (late) => Promise.race([looking, late]))) ?? {
        journal: await Journal.find(this.#context.settings.home, top, 0).catch(() => undefined),
        hasLooked: false,
        unrecorded: [],
        troubles: keepTroubles(this.#context.settings.home, top, [TOO_SLOW]),
      };
      if (!this.#memory.tops.includes(top)) this.#memory.tops.push(top);
      this.#keep(sighted.troubles);
      // Only hooks prune, so that `restore` never deletes the copy that it is asked for.
      if (sighted.journal && steadyNow() < this.#deadline)
        await pruneIfDue(sighted.journal, this.#deadline).catch(() => {});
      return sighted;
    };
    const looking = this.#looks.get(top) ?? inTime();
    if (!paths) this.#looks.set(top, looking);
    return looking;
  }

  /** The look before a command: at the checkouts of these folders, and at their submodules. */
  async lookAround(folders: string[]): Promise<Map<string, Sighted>> {
    const own = folders.flatMap((folder) => findCheckout(folder)?.top ?? []);
    const tops = [...new Set([...own, ...own.flatMap(submodulesOf)])].slice(0, MOST_CHECKOUTS);
    return new Map(await Promise.all(tops.map(async (top) => [top, await this.look(top)] as const)));
  }

  /** The look before an edit. A file that the journal has as it is needs no git. */
  async lookAtFiles(files: string[]): Promise<Map<string, Sighted>> {
    const sightings = [...byCheckout(files)].map(async ([top, paths]): Promise<[string, Sighted]> => {
      const journal = this.#memory.tops.includes(top)
        ? await Journal.find(this.#context.settings.home, top, this.#deadline).catch(() => undefined)
        : undefined;
      // A commit leaves the files as they are, but the work in them is over.
      if (journal && attempt(() => hasHeadChanged(journal))) return [top, await this.look(top)];
      const isKnown = journal && attempt(() => !isBehind(journal, { paths }));
      return [top, isKnown ? { journal, hasLooked: true, unrecorded: [], troubles: [] } : await this.look(top, paths)];
    });
    return new Map(await Promise.all(sightings));
  }

  /** Says who the session is. Returns, by checkout, the work of an earlier session of that name, which is now probably its own. */
  async identify({ name, session }: Pick<Agent, 'name' | 'session'>): Promise<Map<string, string[]>> {
    const inherited = new Map<string, string[]>();
    this.#memory.agent = { name, session };
    this.#save();
    for (const journal of await this.journals()) {
      if (attempt(() => journal.tables.fact(`session of ${name}`)) === String(session)) continue;
      const paths = await journal
        .write((tables) => enterSession(tables, name, session), this.#deadline)
        .catch(() => []);
      if (paths.length > 0) inherited.set(journal.top, paths);
    }
    return inherited;
  }

  /** After the look, and once the call is let through. */
  async begin({
    id,
    kind,
    tops,
    text,
    writes,
    moves = [],
    scripts = [],
    hides = false,
    givesUp = false,
    leavesJob,
  }: Planned): Promise<void> {
    const { name } = this;
    if (name === undefined) return;
    const [written, moved] = [byCheckout(writes), byCheckout(moves)];
    // A script spells the end of a line as two characters, which must not stick to the next word.
    const bytes =
      text === undefined ? undefined : Buffer.from(`${text} ${text.replace(/\\[nrt]/g, ' ')}`).toString('latin1');
    const words = bytes === undefined ? undefined : [...wordsOf(bytes)];
    const caller = { agent: name, subagent: this.#subagent, process: this.#session.host };
    const where = new Set([...tops, ...written.keys(), ...moved.keys()]);
    for (const journal of (await this.journals()).filter(({ top }) => where.has(top))) {
      const { top } = journal;
      const call: NewCall = {
        id,
        kind,
        hides,
        givesUp,
        writes: written.get(top) ?? [],
        moves: moved.get(top) ?? [],
        mentions: namesInScripts(scripts, top),
        words: words && words.length <= MOST_WORDS ? words : undefined,
      };
      await journal
        .write((tables) => {
          beginCall(tables, caller, call);
          if (leavesJob) beginCall(tables, caller, { id: '', kind: 'background' });
        }, this.#deadline + 200)
        .catch((error) => this.#keep(keepTroubles(this.#context.settings.home, top, [cannotRecord(error)])));
    }
  }

  #endedAt(pause: Pause, rows: CallRow[]): CallRow[] {
    const open = rows.filter(({ agent, endedAt }) => agent === this.name && endedAt === null);
    const own = open.filter(({ subagent }) => subagent === (this.#subagent ?? ''));
    if (pause.kind === 'batch') return own.filter(({ kind }) => kind === 'edit' || kind === 'command');
    if (pause.kind === 'call') {
      const alike = own.filter(({ kind }) => kind === pause.of);
      return alike.filter(({ id }) => pause.id === undefined || id === pause.id).slice(0, 1);
    }
    if (pause.kind === 'end' && !this.#subagent) return open;
    const isOver = (row: CallRow): boolean =>
      own.includes(row) ||
      (!this.#subagent &&
        (pause.kind === 'interruption' || row.kind === 'subagent' || Date.now() - row.startedAt > SUBAGENT_CALL_MS));
    return open.filter((row) => row.kind !== 'background' && isOver(row));
  }

  /** Ends the calls that are over, and looks if anything may have changed. Most often nothing has, and then no git is started. */
  async pause(pause: Pause): Promise<void> {
    if (pause.kind === 'prompt') {
      const top = findCheckout(this.#session.cwd ?? this.#session.directory)?.top;
      if (top !== undefined && !this.#memory.tops.includes(top)) await this.look(top);
    }
    await Promise.all(
      (await this.journals()).map((journal) => this.#pauseIn(journal, pause).catch(() => this.look(journal.top))),
    );
  }

  async #pauseIn(journal: Journal, pause: Pause): Promise<void> {
    const { top, tables } = journal;
    const ended = this.#endedAt(pause, callRows(tables));
    const commands = ended.filter(({ kind }) => kind === 'command');
    if (ended.length > 0)
      await journal.write(() => {
        endCalls(tables, ended, pause.kind === 'call' || pause.kind === 'batch');
        for (const { agent, process } of 'outlives' in pause && pause.outlives ? commands.slice(0, 1) : [])
          beginCall(tables, { agent, process, subagent: undefined }, { id: '', kind: 'background' });
      }, this.#deadline);
    const edited = ended.flatMap((row) => (row.kind === 'edit' ? [...callOf(row).writes] : []));
    if (commands.length === 0 && pause.kind !== 'prompt' && edited.length > 0) await this.look(top, edited);
    const isDue = (): boolean =>
      lossesToSettle(journal).length > 0 || (this.name !== undefined && isBehind(journal, { author: this.name }));
    if (commands.length > 0 || pause.kind === 'prompt' || isDue()) await this.look(top);
    const { name } = this;
    if (name && !this.#subagent && pause.kind !== 'call' && pause.kind !== 'batch')
      await journal.write(() => markTurn(tables, name), this.#deadline + 200);
  }

  /** For a hook whose line the person will see. Each trouble is given once. */
  takeTroubles(): string[] {
    const troubles = this.#memory.unshown.splice(0);
    this.#memory.shown = [...this.#memory.shown, ...troubles].slice(-10);
    this.#save();
    return troubles;
  }
}
