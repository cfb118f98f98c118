// What a hook tells the store of its session's journals. A hook that has changed nothing writes nothing.
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import type { Journal } from '../../journal/journal.js';
import { filesChangedSince } from '../../journal/work.js';
import { openTurnOf, setTurnFiles } from '../../store/activity.js';
import type { Tx } from '../../store/store.js';
import { BOOKKEEPING_MS } from '../bookkeeping.js';
import { inRoom } from '../claims/resources.js';
import type { Context } from '../config/context.js';
import { placeAt } from '../config/settings.js';
import type { Recorder } from './recorder.js';
import { publish } from './summarising.js';

const MOST_TURN_FILES = 50;

/** The open turn's files are kept with it, because a session that is killed cannot report them at its end. */
async function publishTurn({ store, settings }: Context, journals: Journal[], name: string): Promise<void> {
  const counted = journals.map((journal) => {
    const [since = 0, known = 0] = (journal.tables.fact(`turn of ${name}`)?.split(' ') ?? []).map(Number);
    const count = known < MOST_TURN_FILES ? filesChangedSince(journal.tables, name, since).length : known;
    return { journal, fact: `${since} ${count}`, isNews: count !== known };
  });
  if (!counted.some(({ isNews }) => isNews)) return;
  const write = async (tx: Tx): Promise<void> => {
    const turn = await openTurnOf(tx, name);
    if (!turn) return;
    const [place, since] = [placeAt(settings, turn.directory), turn.turnStarted + Date.now() - tx.now];
    const files = journals.flatMap(({ top, tables }) =>
      filesChangedSince(tables, name, since)
        .slice(0, MOST_TURN_FILES)
        .flatMap((path) => inRoom(place, join(top, path))?.path ?? []),
    );
    await setTurnFiles(tx, turn, [...new Set(files)].slice(0, MOST_TURN_FILES));
  };
  await store.write(write, [], steadyNow() + BOOKKEEPING_MS);
  for (const { journal, fact } of counted) await journal.write((tables) => tables.setFact(`turn of ${name}`, fact));
}

/** Call it after the hook's look. It never fails: what could not be written is tried again at the next hook. */
export async function publishWork(context: Context, recorder: Recorder, startsTurn: boolean): Promise<void> {
  const { name } = recorder;
  if (name === undefined) return;
  try {
    const journals = await recorder.journals();
    await Promise.all([
      ...journals.map((journal) => publish(context, journal, name)),
      publishTurn(context, journals, name),
    ]);
    for (const journal of startsTurn ? journals : [])
      await journal.write((tables) => tables.setFact(`turn of ${name}`, `${Date.now()} 0`), steadyNow() + 100);
  } catch {}
}
