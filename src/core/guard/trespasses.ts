// Changes to another's claimed files that no check could foresee. Both sides are told afterwards, once for each claim.
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import type { Journal } from '../../journal/journal.js';
import type { CopyRow } from '../../journal/tables.js';
import { allWork } from '../../journal/work.js';
import type { Agent } from '../../store/agents.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import type { Connection } from '../connection.js';
import type { Sighted } from './looks.js';
import { addMemos, memosIn } from './memos.js';
import { Owners } from './owners.js';
import { byCheckout, type Recorder } from './recorder.js';
import { listHarmed } from './wording.js';

/** A change of a claimed file that its holder has been told of. */
interface Trespass {
  by: string;
  path: string;
  at: number;
}

interface Note {
  agent: Agent;
  text: string;
}

export async function leaveNotes({ store }: Connection, notes: Note[]): Promise<void> {
  const write = async (tx: Tx): Promise<void> => {
    for (const { agent, text } of notes) if (agent.ownRoom !== null) await addNote(tx, agent.ownRoom, agent.key, text);
  };
  if (notes.length > 0) await tryToWrite(store.write(write, undefined, steadyNow() + BOOKKEEPING_MS));
}

const remember = (journal: Journal | undefined, by: string, paths: string[]): Promise<boolean> =>
  addMemos<Trespass>(
    journal,
    'trespasses',
    paths.map((path) => ({ by, path, at: Date.now() })),
  );

/** For a forced command, whose victims are told before it runs. */
export async function noteTrespasses(sightings: Map<string, Sighted>, by: string, files: string[]): Promise<void> {
  for (const [top, paths] of byCheckout(files)) await remember(sightings.get(top)?.journal, by, paths);
}

/** The agent's changes since the last call of this. Reformatting makes no work, so it is left out. */
async function takeChanges(journal: Journal, name: string): Promise<CopyRow[]> {
  const { tables } = journal;
  const fact = `guard's last change of ${name}`;
  const sql = 'SELECT * FROM copies WHERE author = $1 AND at > $2 ORDER BY at';
  const read = (): CopyRow[] => tables.all<CopyRow>(sql, name, Number(tables.fact(fact) ?? 0));
  if (read().length === 0) return [];
  const changes = await journal.write(() => {
    const copies = read();
    for (const { at } of copies.slice(-1)) tables.setFact(fact, at);
    return copies;
  }, steadyNow() + BOOKKEEPING_MS);
  return changes.filter(({ path }) => allWork(tables, [path]).some(({ by }) => by === name));
}

async function notesOn(connection: Connection, journal: Journal, agent: Agent): Promise<Note[]> {
  const changes = await takeChanges(journal, agent.name);
  if (changes.length === 0) return [];
  const owners = await Owners.read(connection, new Map());
  const told = memosIn<Trespass>(journal.tables, 'trespasses').filter(({ by }) => by === agent.name);
  const found = changes.flatMap(({ path, at, sure }) => {
    const claim = owners.claimOn(join(journal.top, path))?.stored;
    if (!claim || at < claim.since || told.some((one) => one.path === path && one.at >= claim.since)) return [];
    const holder = owners.ownerWithKey(claim.agent)?.agent;
    // A holder without hooks leaves no call, so its own change can look like one of this agent's command.
    return sure || holder?.state ? { path, sure, holder, name: claim.holder } : [];
  });
  if (found.length === 0) return [];
  await remember(journal, agent.name, [...new Set(found.map(({ path }) => path))]);
  return [...groupBy(found, ({ name }) => name)].flatMap(([name, some]) => {
    const [{ holder }, isSure] = [some[0], some.every(({ sure }) => sure)];
    const files = [...new Set(some.map(({ path }) => join(journal.top, path)))];
    const listed = (reader: Agent): string => listHarmed('write', files, reader.directory);
    const own = isSure
      ? `You have changed ${listed(agent)}, which ${name} has claimed.`
      : `While your command ran, there was a change to ${listed(agent)}, which ${name} has claimed.`;
    const theirs = (reader: Agent): string =>
      isSure
        ? `${agent.name} has changed ${listed(reader)}, which you have claimed.`
        : `While a command of ${agent.name}'s ran, there was a change to ${listed(reader)}, which you have claimed.`;
    return [
      { agent, text: `${own} Ask with send_message before you change more there.` },
      ...(holder ? [{ agent: holder, text: `${theirs(holder)} Read it again before you edit.` }] : []),
    ];
  });
}

/** Returns whether it has left the agent a note. */
export async function tellOfTrespasses(connection: Connection, recorder: Recorder, agent: Agent): Promise<boolean> {
  if (connection.context.settings.guard === 'off') return false;
  const notes: Note[] = [];
  for (const journal of await recorder.journals()) notes.push(...(await notesOn(connection, journal, agent)));
  await leaveNotes(connection, notes);
  return notes.length > 0;
}
