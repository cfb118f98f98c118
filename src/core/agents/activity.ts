// What an agent is doing, from its hooks alone. None of it posts a message or wakes anyone.

import { MINUTE } from '../../base/clock.js';
import { firstLine, oneLine } from '../../base/one-line.js';
import { type Activity, activityOf, type FinishedTurn, insertTurn, putActivity } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import { updateMember } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import type { Viewer } from '../config/settings.js';

export const DOING_LENGTH = 120;
const LAST_WORDS_LENGTH = 300;

/** What a hook says in words, before any of it is kept. */
export interface Words {
  /** Only if the person typed it. */
  prompt?: string | undefined;
  lastWords?: string | undefined;
  error?: string | undefined;
  /** The tool that waits for permission, and its command or files. */
  tool?: string | undefined;
  subject?: string | undefined;
  /** The conversation starts afresh, so what was said before no longer tells what the agent does. */
  isCleared?: true | undefined;
}

function detailOf({ trouble }: Agent, { error, tool = 'a tool', subject }: Words, keep: boolean): string | null {
  if (trouble === 'failed') return oneLine(error ?? '', DOING_LENGTH);
  return trouble === 'blocked' ? oneLine(keep && subject ? `${tool}: ${subject}` : tool, DOING_LENGTH) : null;
}

async function finishTurn(
  tx: Tx,
  agent: Agent,
  { room, turnStarted, turnPrompt, turnFiles }: Activity,
  ending: Pick<FinishedTurn, 'endedAt' | 'outcome' | 'lastWords' | 'error'>,
): Promise<void> {
  if (turnStarted === null) return;
  await insertTurn(tx, room, {
    name: agent.name,
    startedAt: turnStarted,
    prompt: turnPrompt,
    ...ending,
    files: turnFiles,
  });
}

/** Ends the turn that was open when the agent's session ended. */
export async function cutTurn(tx: Tx, room: number, agent: Agent): Promise<void> {
  if (agent.state !== 'busy') return;
  const activity = await activityOf(tx, room, agent.key);
  if (!activity || activity.turnStarted === null) return;
  const endedAt = Math.max(activity.since, agent.actedAt);
  await finishTurn(tx, agent, activity, { endedAt, outcome: 'interrupted', lastWords: null, error: null });
  await putActivity(tx, { ...activity, turnStarted: null, turnPrompt: null, turnFiles: '[]' });
}

/** Records what has changed between two states of an agent. With `keep` off, nothing that it or the person wrote is stored. */
export async function recordActivity(
  tx: Tx,
  room: number,
  before: Agent,
  agent: Agent,
  words: Words,
  keep: boolean,
): Promise<void> {
  const hasChanged = before.state !== agent.state || before.trouble !== agent.trouble;
  if (!hasChanged && Object.values(words).every((text) => text === undefined)) return;
  const blank = {
    detail: null,
    prompt: null,
    promptedAt: null,
    lastWords: null,
    answeredAt: null,
    clearedAt: null,
    turnStarted: null,
    turnPrompt: null,
    turnFiles: '[]',
  };
  const isBusy = agent.state === 'busy';
  const stored = await activityOf(tx, room, agent.key);
  const old = {
    ...(stored ?? { room, agent: agent.key, session: agent.session, since: tx.now, ...blank }),
    ...(words.isCleared && { prompt: null, lastWords: null, clearedAt: tx.now }),
  };
  if (words.isCleared) await updateMember(tx, { room, agent: agent.key }, { status: null });
  const prompt = keep ? oneLine(firstLine(words.prompt ?? ''), DOING_LENGTH) : null;
  const lastWords = keep ? oneLine(words.lastWords ?? '', LAST_WORDS_LENGTH) : null;
  const outcome = agent.trouble === 'failed' ? 'failed' : agent.interruption ? 'interrupted' : 'finished';
  // Some clients report the answer in a hook of its own.
  const earlier = keep && (old.answeredAt ?? 0) > (old.turnStarted ?? 0) ? old.lastWords : null;
  const isSameTrouble = before.trouble === agent.trouble && words.tool === undefined && words.error === undefined;
  const detail = isSameTrouble ? old.detail : detailOf(agent, words, keep);
  const error = outcome === 'failed' ? detail : null;
  if (!isBusy) await finishTurn(tx, agent, old, { endedAt: tx.now, outcome, lastWords: lastWords ?? earlier, error });
  await putActivity(tx, {
    ...old,
    since: hasChanged || (words.prompt ?? words.tool) !== undefined ? tx.now : old.since,
    promptedAt: prompt ? tx.now : old.promptedAt,
    answeredAt: lastWords ? tx.now : old.answeredAt,
    detail,
    prompt: keep ? (prompt ?? old.prompt) : null,
    lastWords: keep ? (lastWords ?? old.lastWords) : null,
    turnStarted: isBusy ? (old.turnStarted ?? tx.now) : null,
    turnPrompt: isBusy && keep ? (prompt ?? old.turnPrompt) : null,
    turnFiles: isBusy ? old.turnFiles : '[]',
  });
  // Whoever waits for its answer should stop waiting.
  if (before.trouble !== agent.trouble) tx.changed(room);
}

const SILENCE = 5 * MINUTE;

/** What keeps an agent from going on, as far as its hooks show. */
export interface Hindrance {
  condition: 'blocked' | 'failed' | 'silent';
  detail: string | null;
  since: number | null;
}

/** An error in words may quote the prompt or the answer. A code such as `rate_limit` cannot. */
const ERROR_CODE = /^[a-z_]+$/;

export function errorFor(viewer: Viewer, showsWords: boolean, error: string | null): string | null {
  return viewer === 'person' || showsWords || ERROR_CODE.test(error ?? '') ? error : null;
}

/** Without `showsWords`, a blocked agent's detail is the tool's name alone. */
export function hindranceOf(
  agent: Pick<Agent, 'state' | 'trouble' | 'actedAt'>,
  activity: Activity | undefined,
  now: number,
  showsWords: boolean,
  viewer: Viewer,
): Hindrance | undefined {
  const condition = agent.trouble;
  if (!condition)
    return agent.state === 'busy' && now - agent.actedAt >= SILENCE
      ? { condition: 'silent', detail: null, since: agent.actedAt }
      : undefined;
  const { detail = null, since = null } = activity ?? {};
  if (condition === 'failed') return { condition, detail: errorFor(viewer, showsWords, detail), since };
  return { condition, detail: showsWords ? detail : (detail?.split(': ')[0] ?? null), since };
}
