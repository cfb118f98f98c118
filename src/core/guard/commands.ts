// The check of a shell command before it runs.

import { dirname, join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { exactRelative } from '../../base/paths.js';
import { findCheckout } from '../../git/checkout.js';
import type { Effect, Reading } from '../../shell/effects.js';
import type { Agent } from '../../store/agents.js';
import { PERSON } from '../../store/mail.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { insertStashing, putWork, type Work } from '../../store/work.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { checkEdit, type EditCheck } from '../claims/edits.js';
import type { Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import type { Connection } from '../connection.js';
import { hasCopyBy, REPLACED, roomTag, saveCopy } from './copies.js';
import { type Harm, judgeEffect, repositoryAt, type Victims } from './harms.js';
import type { Intents } from './intents.js';
import { type Owner, Owners } from './owners.js';
import { type Saved, saveWork } from './saving.js';
import { fileOfWork } from './versions.js';
import { describeUnchecked, WOULD } from './wording.js';

/** An understood command makes at most so many files its agent's work, and warns of so many as an edit would. */
const MOST_WRITTEN = 200;
const MOST_WARNED = 20;

export interface CommandCheck {
  /** The reader's directory, which paths are shown relative to. */
  directory: string;
  harms: Harm[];
  /** If there are harms, the command is denied unless it is forced or the guard only warns. */
  isDenied: boolean;
  shared: Victims[];
  /** The warnings that an edit of the written files would get. */
  edits: EditCheck | undefined;
}

/** What someone else has made of a file since is saved too, but never as the owner's. */
async function saveFor(context: Context, owners: Owners, owner: Owner, paths: string[]): Promise<Saved[]> {
  const { home, saveCopies } = context.settings;
  const saved: Saved[] = [];
  const own: string[] = [];
  for (const path of paths) {
    const work = await owners.changedByOthers(owner, path);
    if (work && saveCopies)
      saveCopy(home, { path, agent: REPLACED, room: roomTag(context.store, owner.ownRoom) }, null);
    if (work) saved.push({ work, hasCopy: hasCopyBy(home, path, owner.name) });
    else own.push(path);
  }
  for (const [top, some] of groupBy(own, (path) => findCheckout(dirname(path))?.top ?? dirname(path))) {
    const inTop = some.map((path) => exactRelative(top, path));
    saved.push(...(await saveWork(context, owner, top, inTop)));
  }
  return saved;
}

/** Saves the work that a harmful command is about to hit, and tells its owners. */
async function letThrough(connection: Connection, owners: Owners, harms: Harm[]): Promise<void> {
  const runner = owners.agent?.name ?? 'Another agent';
  const rows: Work[] = [];
  const notes = new Map<Owner, string>();
  for (const { kind, victims, ...harm } of harms) {
    const holders =
      'claimed' in harm ? harm.claimed.flatMap(({ claim }) => owners.activeOwner(claim.stored.agent) ?? []) : [];
    for (const owner of new Set([...victims.keys(), ...holders])) {
      const paths = kind === 'take-stash' ? [] : (victims.get(owner) ?? []);
      const saved = await saveFor(connection.context, owners, owner, paths);
      const changes = kind === 'discard' || kind === 'write';
      rows.push(...saved.map(({ work }): Work => ({ ...work, state: changes ? 'warned' : 'held' })));
      const copied = saved.filter(({ hasCopy }) => hasCopy).map(({ work }) => fileOfWork(work));
      if (!notes.has(owner))
        notes.set(
          owner,
          describeUnchecked(owner.name, owner.directory, runner, WOULD[kind]('your'), { paths, copied }),
        );
    }
  }
  const write = async (tx: Tx): Promise<void> => {
    for (const work of rows) if (work.agent !== PERSON) await putWork(tx, work);
    for (const [{ ownRoom, key }, note] of notes) if (ownRoom !== null) await addNote(tx, ownRoom, key, note);
  };
  await tryToWrite(connection.store.write(write, undefined, steadyNow() + BOOKKEEPING_MS));
}

async function noteStashes({ store }: Connection, { key, ownRoom }: Agent, effects: Effect[]): Promise<void> {
  for (const effect of effects) {
    if (effect.kind !== 'make-stash') continue;
    const stashing = { agent: key, startedAt: Date.now(), earlier: effect.all.map(({ commit }) => commit).join(' ') };
    const write = (tx: Tx): Promise<void> =>
      insertStashing(tx, { ...stashing, repository: repositoryAt(tx, effect.top) });
    await tryToWrite(store.write(write, ownRoom === null ? undefined : [ownRoom], steadyNow() + BOOKKEEPING_MS));
  }
}

function topsOf(effects: Effect[]): string[] {
  const folders = new Set(
    effects.flatMap((effect) => ('top' in effect ? [effect.top] : effect.paths.map((path) => dirname(path)))),
  );
  return [...new Set([...folders].flatMap((folder) => findCheckout(folder)?.top ?? []))];
}

const writtenBy = (effect: Effect): string[] => (effect.kind === 'write' ? effect.paths : []);

const unstashedBy = (effect: Effect): string[] =>
  effect.kind === 'take-stash' ? effect.taken.flatMap(({ paths }) => paths.map((path) => join(effect.top, path))) : [];

/** Undefined if there is nothing to say. `connect` is called only for a command that is known to change files. */
export async function checkCommand(
  { guard }: Settings,
  intents: Intents,
  { forced, predict }: Reading,
  connect: () => Promise<Connection>,
): Promise<CommandCheck | undefined> {
  const effects = (await predict?.()) ?? [];
  const written = [...new Set(effects.flatMap(writtenBy))].slice(0, MOST_WRITTEN);
  const discarded = effects.flatMap((effect) => (effect.kind === 'discard' ? effect.paths : []));
  const begin = (): Promise<void> =>
    intents.begin([...written, ...effects.flatMap(unstashedBy).slice(0, MOST_WRITTEN)], true, discarded);
  if (effects.length === 0 || guard === 'off') return void (await begin());

  const connection = await connect();
  const owners = await Owners.read(connection, topsOf(effects));
  const findings = await Promise.all(effects.map((effect) => judgeEffect(effect, owners, connection)));
  const harms = findings.flatMap(({ harm }) => harm ?? []);
  const isDenied = harms.length > 0 && guard === 'deny' && !forced;
  const check = {
    directory: owners.place.directory,
    harms,
    isDenied,
    shared: findings.flatMap(({ shared }) => (shared?.size ? [shared] : [])),
  };
  if (isDenied) return { ...check, edits: undefined };

  if (harms.length > 0) await letThrough(connection, owners, harms);
  await begin();
  if (owners.agent) await noteStashes(connection, owners.agent, effects);
  return {
    ...check,
    edits: written.length > 0 ? await checkEdit(connection, written.slice(0, MOST_WARNED), undefined) : undefined,
  };
}
