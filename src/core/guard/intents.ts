// What a session's tools are about to change, noted before each runs, so that its own changes can be told from others'.
// These are files in the home: the check of most commands opens no store, and they must work when the store is locked.

import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, parseJson, peek, statOf } from '../../base/files.js';
import type { Agent } from '../../store/agents.js';
import type { Work } from '../../store/work.js';
import type { Place } from '../rooms/places.js';
import { fileOfWork, type Version, versionOf } from './versions.js';

export interface Intent {
  /** The file that holds it. */
  file: string;
  startedAt: number;
  /** A shell command, which may change any file. */
  isCommand: boolean;
  /** The files that it is known to write. */
  paths: string[];
  /** The agent's own work that it is known to discard. */
  discards: string[];
  /** The digests that those files had when it began, and for a command those of the agent's work too. */
  before: Record<string, string>;
}

type Owner = { client: string; id: string | null | undefined };

const INTENT = /^intent-/;

const parsed = <T>(file: string): T | undefined => parseJson(peek(file)) as T | undefined;

const sessionsIn = (home: string): string => join(home, 'sessions');

/** The notes of one session. A failure to write them is passed over: a full disk must not stop an agent. */
export class Intents {
  readonly #folder: string;

  constructor(home: string, { client, id }: Owner) {
    this.#folder = join(sessionsIn(home), `${client}-${id ?? ''}`.replace(/[^\w-]/g, '_').slice(0, 200));
  }

  #write(name: string, value: unknown): void {
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.#folder, name), JSON.stringify(value), { mode: 0o600 });
    } catch {}
  }

  async begin(paths: string[], isCommand: boolean, discarded: string[] = []): Promise<void> {
    const known = parsed<Record<string, Version>>(join(this.#folder, 'work')) ?? {};
    const before: Intent['before'] = {};
    for (const path of new Set([...paths, ...(isCommand ? Object.keys(known) : [])]))
      before[path] = (await versionOf(path, known[path])).digest;
    const [startedAt, discards] = [Date.now(), discarded.filter((path) => Object.hasOwn(known, path))];
    this.#write(`intent-${startedAt}-${process.hrtime.bigint()}`, { startedAt, isCommand, paths, discards, before });
  }

  /** Oldest first. */
  open(): Intent[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder).filter((name) => INTENT.test(name)) : [];
    return names.sort().flatMap((name) => {
      const file = join(this.#folder, name);
      const intent = parsed<Intent>(file);
      return intent ? { ...intent, file } : [];
    });
  }

  end(intents: Intent[]): void {
    for (const { file } of intents) rmSync(file, { force: true });
    if (intents.some(({ isCommand }) => isCommand)) this.#write('last-command', Date.now());
  }

  ranCommandSince(time: number): boolean {
    return (
      this.open().some(({ isCommand }) => isCommand) ||
      (parsed<number>(join(this.#folder, 'last-command')) ?? 0) >= time
    );
  }

  /** Keeps the versions of the agent's work at hand for `begin`. */
  rememberWork(work: Work[]): void {
    const versions = Object.fromEntries(work.map((one) => [fileOfWork(one), { stamp: one.stamp, digest: one.digest }]));
    if (JSON.stringify(versions) !== (peek(join(this.#folder, 'work')) ?? '{}')) this.#write('work', versions);
  }
}

export function deleteIntentsBefore(home: string, time: number): void {
  const folder = sessionsIn(home);
  for (const name of namesIn(folder)) {
    if ((statOf(join(folder, name))?.mtimeMs ?? time) < time)
      rmSync(join(folder, name), { recursive: true, force: true });
  }
}

/** Where in its turn an agent is. */
export type Pause =
  /** `endsCommand`: the tool may have been a shell command. `endsAll`: no other tool is still running. */
  { kind: 'after-tool'; endsCommand: boolean; endsAll: boolean } | { kind: 'turn-end' } | { kind: 'turn-start' };

export interface Watched {
  agent: Agent;
  place: Place;
  work: Work[];
  mayHoldClaims: boolean;
}
