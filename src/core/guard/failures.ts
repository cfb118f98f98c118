// A command that fails beside a peer's uncommitted work may fail because of it.
import { steadyNow } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { findCheckout } from '../../git/checkout.js';
import { peersWorkIn } from '../../journal/news.js';
import type { Tables } from '../../journal/tables.js';
import { allWork, type FileWork, turnsOf, weaveOf } from '../../journal/work.js';
import type { Context } from '../config/context.js';
import { readCompany } from './company.js';
import { tryCommand } from './offers.js';
import { readShellCommand } from './reading.js';
import type { Recorder } from './recorder.js';

const PATIENCE_MS = 100;

export interface Failure {
  top: string;
  peers: { by: string; sure: boolean; paths: string[] }[];
  /** Runs it without their work. */
  offer: string;
  /** False if the offer ends where the agent must add a command. */
  isWhole: boolean;
}

/** The agent if it has work, and all whose work that builds on. */
function authorsNeeded(work: FileWork[], name: string): string[] {
  const needed = new Set(work.some(({ by }) => by === name) ? [name] : []);
  for (const author of needed)
    for (const base of work.flatMap(({ by, buildsOn }) => (by === author ? buildsOn : []))) needed.add(base);
  return [...needed];
}

/** Undefined if the command is no build or test, nobody else's work is there, or the agent has been told in this turn. */
export async function takeFailure(
  context: Context,
  recorder: Recorder,
  command: string,
  start: string,
): Promise<Failure | undefined> {
  const { name } = recorder;
  const reading = await readShellCommand(command, start);
  if (name === undefined || !reading.mayRunProject || reading.isOurs) return undefined;
  const rerun = reading.rerun('failure');
  const folder = rerun?.folder ?? start;
  const top = findCheckout(folder)?.top;
  const journal = (await recorder.journals()).find((one) => one.top === top);
  if (!journal) return undefined;
  const { tables } = journal;
  const [fact, turn] = [`failure told to ${name}`, String(turnsOf(tables, name).at(-1))];
  if (tables.fact(fact) === turn) return undefined;

  const work = allWork(tables);
  const authors = authorsNeeded(work, name);
  const theirs = [...new Set(work.flatMap(({ by, path }) => (by === name ? [] : path)))]
    .flatMap((path) => peersWorkIn(weaveOf(tables, path) ?? [], name).map((one) => ({ ...one, path })))
    .filter(({ by }) => !authors.includes(by));
  if (theirs.length === 0 || !(await readCompany(context, journal.top))?.hasOther(name)) return undefined;
  const take = (locked: Tables): boolean => {
    const isFirst = locked.fact(fact) !== turn;
    locked.setFact(fact, turn);
    return isFirst;
  };
  if (!(await journal.write(take, steadyNow() + PATIENCE_MS))) return undefined;
  const whole = rerun && tryCommand(context.settings, journal.top, authors, rerun);
  return {
    top: journal.top,
    peers: [...groupBy(theirs, ({ by }) => by)].map(([by, own]) => ({
      by,
      sure: own.every(({ sure }) => sure),
      paths: own.map(({ path }) => path),
    })),
    offer: whole ?? tryCommand(context.settings, journal.top, authors, { folder, words: [] }) ?? '',
    isWhole: whole !== undefined,
  };
}
