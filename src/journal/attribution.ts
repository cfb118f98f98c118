// Who made a change. The rules are tried in order, and the first that fits decides.
import { type Author, authorKey, HUMAN } from './weave.js';

/** A call of a client's tool that may write. All paths are from the checkout's top. */
export interface Call extends Author {
  key: number;
  /** A background job is what a command has left running. */
  kind: 'edit' | 'command' | 'background';
  startedAt: number;
  /** Null while it runs. */
  endedAt: number | null;
  /** Its own hook has said that it ran. Other calls end with their turn or their process, and may never have run. */
  hasRun: boolean;
  /** The files that it is known to write. */
  writes: Set<string>;
  /** The files that it is known to discard, hide or bring back. */
  moves: Set<string>;
  /** Whatever may be a file's name in a script that it holds. Each is the end of a path. */
  mentions: Set<string>;
  /** Of all its text. Undefined if that was not given. */
  words: Set<number> | undefined;
  /** It commits or stashes, and so may hide work until it ends. */
  hides: boolean;
}

export interface Sighting {
  path: string;
  /** By the file's own time. A file that is gone has none. */
  changedAt: number | undefined;
  /** The words that the change has brought, or if none, those that it has taken. */
  words(): number[];
}

/** Who else may have written, and left no call. */
export interface Bystanders {
  /** An agent without hooks is in the checkout, or that is not known. */
  hasUnhooked: boolean;
  /** The one of them that has claimed a file. */
  claimant(path: string): string | undefined;
}

export interface Attribution extends Author {
  rule: string;
  sure: boolean;
  call: Call | undefined;
}

/** A change after this long in a call may as well be another's. */
const LONG_MS = 10_000;
/** Files' times lag behind the clock by a tick, and some file systems keep whole seconds. */
const slackOf = (time: number): number => (time % 1000 === 0 ? 2000 : 20);

export const isLate = ({ startedAt, endedAt }: Call, { changedAt }: Sighting, now: number): boolean =>
  (changedAt ?? endedAt ?? now) - startedAt > LONG_MS;

/** It has just run, and not for long. */
export const isBrief = ({ hasRun, startedAt, endedAt }: Call): boolean =>
  hasRun && (endedAt ?? Infinity) - startedAt <= LONG_MS;

function wasRunning({ startedAt, endedAt }: Call, { changedAt }: Sighting): boolean {
  return (
    changedAt === undefined || (startedAt - slackOf(changedAt) <= changedAt && changedAt <= (endedAt ?? Infinity) + 1)
  );
}

/** The share of the change's words that the call's text has. */
function fit({ words }: Call, sighting: Sighting): number {
  const changed = sighting.words();
  return words && changed.length > 0 ? changed.filter((word) => words.has(word)).length / changed.length : 1;
}

export function mentions(call: Call, path: string): boolean {
  return path.split('/').some((_, at, names) => call.mentions.has(names.slice(at).join('/')));
}

interface Case {
  sighting: Sighting;
  /** The calls that ran when the file changed, the likeliest first: those that have just run briefly, then the last to start. */
  calls: Call[];
  /** Those of them that name the file as something to write. */
  namers: Call[];
  bystanders: Bystanders;
  now: number;
}

type Verdict = { call: Call | undefined; by?: string | undefined; sure: boolean };

const RULES: Record<string, (scene: Case) => Verdict> = {
  'one call names the file': ({ namers, sighting, now }) => {
    const [call] = new Set(namers.map(authorKey)).size === 1 ? namers : [];
    const isKnown = call?.hasRun && (call.writes.has(sighting.path) || call.moves.has(sighting.path));
    return { call, sure: call !== undefined && (isKnown || !isLate(call, sighting, now)) };
  },
  'of several that name it, the one whose text has the new words': ({ namers, sighting }) => ({
    call: namers.toSorted((a, b) => (b.words ? fit(b, sighting) : 0.5) - (a.words ? fit(a, sighting) : 0.5))[0],
    sure: false,
  }),
  'the shortest command': ({ calls }) => ({ call: calls.find(({ kind }) => kind === 'command'), sure: false }),
  'an agent without hooks has claimed it': ({ bystanders, sighting }) => ({
    call: undefined,
    by: bystanders.claimant(sighting.path),
    sure: false,
  }),
  'no call was running': ({ calls, bystanders }) => ({
    call: undefined,
    by: HUMAN,
    sure: !bystanders.hasUnhooked && !calls.some(({ kind }) => kind === 'background'),
  }),
};

export function attribute(sighting: Sighting, all: Call[], bystanders: Bystanders, now: number): Attribution {
  const calls = all
    .filter((call) => wasRunning(call, sighting))
    .sort((a, b) => Number(isBrief(b)) - Number(isBrief(a)) || b.startedAt - a.startedAt || b.key - a.key);
  // An edit may have been refused, or may wait for permission while someone else changes its file.
  const explains = (call: Call): boolean =>
    call.kind !== 'edit' || (isBrief(call) && calls.length === 1) || fit(call, sighting) >= 0.5;
  const { path } = sighting;
  const namers = calls.filter(
    (call) => (call.writes.has(path) || call.moves.has(path) || mentions(call, path)) && explains(call),
  );
  for (const [rule, decide] of Object.entries(RULES)) {
    const { call, by = call?.by, sure } = decide({ sighting, calls, namers, bystanders, now });
    if (by !== undefined) return { rule, by, subagent: call?.subagent, sure, call };
  }
  throw new Error('the last rule always decides');
}
