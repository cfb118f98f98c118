// Who made a change. The rules are tried in order, and the first that fits decides.
import { HUMAN } from '../base/person.js';
import { type Author, authorKey } from './weave.js';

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
  /** The files that it has been seen to write already. A later change to one of them is no more its own than any other. */
  spent: Set<string>;
  /** The words of its text, as `wordsOf` gives them. Undefined if the text was not given. */
  words: Set<number> | undefined;
  /** It commits or stashes, and so may hide work until it ends. */
  hides: boolean;
  /** It aborts a merge, a rebase or the like, and so removes what git wrote for that. */
  givesUp: boolean;
}

export interface Sighting {
  path: string;
  /** By the file's own time. A file that is gone has none. */
  changedAt: number | undefined;
  /** The words that the file had, and those that the change has brought and taken. `isBlind`: its content is not read as text. */
  words(): { before: Set<number>; brought: number[]; taken: number[]; isBlind: boolean };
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
  /** That call named the file as something to write. */
  isDeliberate: boolean;
  /** Another author's command is about as likely a cause, or it came so late in a long call that anything is. */
  isDoubtful: boolean;
  /** The calls whose one write of the file this was, or may have been. */
  spends: Call[];
}

/** A change after this long in a call may as well be another's. */
export const LONG_MS = 10_000;
/** Files' times lag behind the clock by a tick, and some file systems keep whole seconds. */
const slackOf = (time: number): number => (time % 1000 === 0 ? 2000 : 20);

const isLate = ({ startedAt, endedAt }: Call, { changedAt }: Sighting, now: number): boolean =>
  (changedAt ?? endedAt ?? now) - startedAt > LONG_MS;

/** It has just run, and not for long. */
export const isBrief = ({ hasRun, startedAt, endedAt }: Call): boolean =>
  hasRun && (endedAt ?? Infinity) - startedAt <= LONG_MS;

function wasRunning({ startedAt, endedAt }: Call, { changedAt }: Sighting): boolean {
  return (
    changedAt === undefined || (startedAt - slackOf(changedAt) <= changedAt && changedAt <= (endedAt ?? Infinity) + 1)
  );
}

const hasHalf = (words: Set<number> | undefined, some: number[]): boolean =>
  some.length > 0 && 2 * some.filter((word) => words?.has(word)).length >= some.length;

/** Whether the call's text has at least half of the words that came. If none came, of those that went. */
function fits({ kind, words, hasRun }: Call, sighting: Sighting): boolean {
  const { before, brought, taken, isBlind } = sighting.words();
  if (!words || isBlind) return !words || hasRun;
  if (brought.length > 0) return hasHalf(words, brought);
  // Only words went, and a call also quotes lines that it keeps. An edit with words that the file lacks cannot have been
  // made yet. A script has many words of its own, so it counts only once it has run.
  return hasHalf(words, taken) && (kind === 'edit' ? [...words].every((word) => before.has(word)) : hasRun);
}

export function mentions(call: Call, path: string): boolean {
  return path.split('/').some((_, at, names) => call.mentions.has(names.slice(at).join('/')));
}

const writes = (call: Call, path: string): boolean =>
  !call.spent.has(path) && (call.writes.has(path) || mentions(call, path));

/** This edit cannot have made the change. */
function isRuledOut(call: Call, sighting: Sighting): boolean {
  const { before, brought, taken, isBlind } = sighting.words();
  if (call.spent.has(sighting.path)) return !(brought.length > 0 && fits(call, sighting));
  const fresh = [...(call.words ?? [])].filter((word) => !before.has(word));
  const isUnmade = fresh.length > 0 && !fresh.some((word) => brought.includes(word));
  // An edit that quotes what it replaces removes nothing else.
  const isTooSmall = taken.some((word) => call.words?.has(word)) && !hasHalf(call.words, taken);
  return !isBlind && taken.length > 0 && (isUnmade || isTooSmall);
}

interface Case {
  sighting: Sighting;
  /** The calls that ran when the file changed, the likeliest first: those that have just run briefly, then the last to start. */
  calls: Call[];
  /** Those of them that name the file, and that account for the change. */
  namers: Call[];
  bystanders: Bystanders;
  now: number;
}

type Verdict = { call?: Call | undefined; by?: string | undefined; sure?: boolean };

const RULES: Record<string, (scene: Case) => Verdict> = {
  'one call names the file': ({ namers, sighting, now }) => {
    const [call] = new Set(namers.map(authorKey)).size === 1 ? namers : [];
    if (!call) return {};
    const isKnown = call.writes.has(sighting.path) || call.moves.has(sighting.path);
    const isShown = call.hasRun || call.moves.has(sighting.path) || fits(call, sighting);
    return { call, sure: isShown && ((isKnown && call.hasRun) || !isLate(call, sighting, now)) };
  },
  'of several that name it, the one whose text has the words': ({ namers, sighting }) => ({
    call: namers.find((call) => call.words && fits(call, sighting)) ?? namers[0],
  }),
  'the likeliest command': ({ calls }) => ({ call: calls.find(({ kind }) => kind === 'command') }),
  'an edit of the file has just run': ({ calls, sighting }) => ({
    call: calls.find((call) => isBrief(call) && call.writes.has(sighting.path) && !isRuledOut(call, sighting)),
  }),
  'an agent without hooks has claimed it': ({ bystanders, sighting }) => ({ by: bystanders.claimant(sighting.path) }),
  'no call was running': ({ calls, bystanders, sighting }) => ({
    by: HUMAN,
    sure:
      !bystanders.hasUnhooked && !calls.some((call) => call.kind === 'background' || call.writes.has(sighting.path)),
  }),
};

export function attribute(sighting: Sighting, all: Call[], bystanders: Bystanders, now: number): Attribution {
  const { path } = sighting;
  const calls = all
    .filter((call) => wasRunning(call, sighting))
    .sort((a, b) => Number(isBrief(b)) - Number(isBrief(a)) || b.startedAt - a.startedAt || b.key - a.key);
  const commands = calls.filter(({ kind }) => kind === 'command');
  // An edit may have been refused, and any call may still wait for permission while someone else changes its file.
  const accounts = (call: Call): boolean =>
    fits(call, sighting) || (call.kind === 'command' && (call.hasRun || commands.length === 1));
  const namers = calls.filter((call) => call.moves.has(path) || (writes(call, path) && accounts(call)));
  for (const [rule, decide] of Object.entries(RULES)) {
    const { call, by = call?.by, sure = false } = decide({ sighting, calls, namers, bystanders, now });
    if (by === undefined) continue;
    const isNamed = call !== undefined && namers.includes(call);
    const isDeliberate = isNamed && !call.moves.has(path);
    const mayHaveDeleted = (one: Call): boolean =>
      writes(one, path) && sighting.words().brought.length === 0 && hasHalf(one.words, sighting.words().taken);
    const hasRival = commands.some((other) => other.by !== by && (other.hides || !isLate(other, sighting, now)));
    return {
      rule,
      by,
      subagent: call?.subagent,
      sure,
      call,
      isDeliberate,
      spends: [...new Set([...(isDeliberate ? [call] : []), ...commands.filter(mayHaveDeleted)])],
      isDoubtful: call !== undefined && !sure && (hasRival || isLate(call, sighting, now)),
    };
  }
  throw new Error('the last rule always decides');
}
