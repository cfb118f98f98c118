// The check of a shell command before it runs.

import { join } from 'node:path';
import type { Effect, Rerun } from '../../shell/effects.js';
import { checkEdit, type EditCheck } from '../claims/edits.js';
import type { ScopedClaim } from '../claims/scoped.js';
import type { Connection } from '../connection.js';
import { type Harm, judgeEffects } from './harms.js';
import type { Sighted } from './looks.js';
import { tryCommand } from './offers.js';
import { Owners } from './owners.js';
import type { Planned } from './recorder.js';
import { leaveNotes, noteTrespasses } from './trespasses.js';
import { describeLetThrough } from './wording.js';

/** Of the files that a command writes, so many get the warnings that an edit would. */
const MOST_WARNED = 20;

export interface Command {
  text: string;
  effects: Effect[];
  /** Of each checkout that it has an effect in. */
  sightings: Map<string, Sighted>;
  subagent: string | undefined;
  forced: boolean;
  /** What it runs between a stash and its pop. */
  stashedFor: Rerun | undefined;
}

export interface CommandCheck {
  /** The reader's directory, which paths are shown relative to. */
  directory: string;
  harms: Harm[];
  /** If there are harms, the command is denied unless it is forced or the guard only warns. */
  isDenied: boolean;
  /** For a denied stash: the `try` that does what it was for. */
  trial?: string | undefined;
  /** Others' claims on the ports whose numbers it names. */
  ports: ScopedClaim[];
  /** The warnings that an edit of the written files would get. */
  edits: EditCheck | undefined;
}

const writtenBy = (effect: Effect): string[] =>
  effect.kind === 'write' && effect.how !== 'removes' ? effect.paths : [];

function movedBy(effect: Effect): string[] {
  if (effect.kind === 'take-stash')
    return effect.taken.flatMap(({ paths }) => paths.map((path) => join(effect.top, path)));
  return effect.kind === 'discard' || (effect.kind === 'write' && effect.how === 'removes') ? effect.paths : [];
}

/** What the journal is told of a command's effects. */
export function planOf(effects: Effect[]): Required<Pick<Planned, 'writes' | 'moves' | 'hides' | 'givesUp'>> {
  return {
    writes: [...new Set(effects.flatMap(writtenBy))],
    moves: [...new Set(effects.flatMap(movedBy))],
    hides: effects.some(({ kind }) => kind === 'make-stash' || kind === 'make-commit'),
    givesUp: effects.some(({ kind }) => kind === 'give-up'),
  };
}

const portsIn = (text: string): string[] => text.match(/(?<=(?:^|[\s:='"(,]|-[a-z]))\d{2,5}(?![\w-]|\.\w)/g) ?? [];

/** Whether the store need be opened for it. */
export const needsCheck = ({ text, effects }: Command): boolean =>
  effects.some(({ kind }) => !['make-commit', 'make-stash', 'give-up'].includes(kind)) || portsIn(text).length > 0;

/** Work that is discarded becomes a loss, which the journal tells its owner of. Any other harm is told here. */
async function tellVictims(connection: Connection, runner: string, harms: Harm[]): Promise<void> {
  const told = new Set(harms.flatMap(({ kind, victims }) => (kind === 'discard' ? [...victims.keys()] : [])));
  const notes = harms.flatMap(({ kind, victims }) =>
    [...victims].flatMap(([owner, items]) => {
      const { agent } = owner;
      if (!agent || (told.has(owner) && kind !== 'drop-commits')) return [];
      told.add(owner);
      return { agent, text: describeLetThrough(runner, kind, items, agent.directory) };
    }),
  );
  await leaveNotes(connection, notes);
}

export async function checkCommand(connection: Connection, command: Command): Promise<CommandCheck> {
  const { text, effects, sightings, subagent, forced } = command;
  const { settings } = connection.context;
  const owners = await Owners.read(connection, sightings, subagent);
  const harms = await judgeEffects(effects, owners, settings);
  const isDenied = harms.length > 0 && settings.guard === 'deny' && !forced;
  const named = new Set(portsIn(text).map((port) => `port:${port}`));
  const ports = owners.claims.filter(({ kind, pattern }) => kind === 'name' && named.has(pattern));
  const check = { directory: owners.place.directory, harms, isDenied, ports, edits: undefined };
  if (isDenied) {
    const { stashedFor } = command;
    const top = effects.find((effect) => effect.kind === 'make-stash')?.top;
    const isForTrial = stashedFor && top && harms.every(({ kind }) => kind === 'discard');
    return { ...check, trial: isForTrial ? tryCommand(settings, top, [], stashedFor) : undefined };
  }

  const runner = owners.agent?.name ?? 'Another agent';
  await tellVictims(connection, runner, harms);
  const claimed = harms.flatMap(({ claimed = [] }) => claimed.map(({ file }) => file));
  await noteTrespasses(sightings, runner, claimed);
  const written = planOf(effects).writes.slice(0, MOST_WARNED);
  return { ...check, edits: written.length > 0 ? await checkEdit(connection, written, undefined) : undefined };
}
