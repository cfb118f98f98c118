// What the moments of a client's turn mean for its agent.

import { type Agent, updateAgent } from '../../store/agents.js';
import { unseeMailSince } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import type { Context } from '../config/context.js';
import type { Words } from './activity.js';
import { activeAgentOf } from './matching.js';
import { hasNoServer, type Session } from './session.js';
import { isDueForWake, resetWakes, spendWake } from './wakes.js';

export interface Moment {
  kind: 'start' | 'prompt' | 'before-tool' | 'permission' | 'permitted' | 'after-tool' | 'stop' | 'failure';
  words: Words;
  /** The client would show the person a line from this hook. */
  showsLine: boolean;
  /** A start in the middle of a turn, after compaction. */
  midTurn: boolean;
  /** A stop that the person asked for. */
  interrupted: boolean;
  /** The client drops what this hook adds to the model's context. */
  mute: boolean;
  subagent: string | undefined;
  /** The client's hooks around tools work only through our server. */
  needsServer: boolean;
  /** The client runs no hook while its model polls a command. */
  polls: boolean;
  /** The tool runs a subagent that cannot be told from its parent. */
  delegates: boolean;
  /** What to ring to wake the session, if it can be woken. */
  bell: string | undefined;
}

async function change(tx: Tx, agent: Agent, wanted: Partial<Agent>): Promise<Agent> {
  const differs = Object.entries(wanted).some(([field, value]) => agent[field as keyof Agent] !== value);
  return differs ? updateAgent(tx, agent, wanted) : agent;
}

/** A prompt for permission is over at a later sign from whoever asked, apart from the check of another tool that is about to ask too. */
function isStillBlocked({ asker }: Agent, { kind, subagent, interrupted, words, midTurn }: Moment): boolean {
  if (kind === 'permitted' || interrupted || words.prompt !== undefined || (kind === 'start' && !midTurn)) return false;
  return kind === 'before-tool' || asker !== (subagent ?? null);
}

function troubleAfter(agent: Agent, moment: Moment): Pick<Agent, 'trouble' | 'asker'> {
  const { trouble, asker } = agent;
  const { kind, subagent, midTurn } = moment;
  if (trouble === 'failed' && subagent) return { trouble, asker };
  if (kind === 'permission') return { trouble: 'blocked', asker: subagent ?? null };
  if (kind === 'failure' && !subagent) return { trouble: 'failed', asker: null };
  // Some clients report a stop after the error that ended the turn.
  const lasts =
    trouble === 'blocked' ? isStillBlocked(agent, moment) : kind === 'stop' || kind === 'permitted' || midTurn;
  return lasts ? { trouble, asker } : { trouble: null, asker: null };
}

export const isAroundTool = ({ kind }: Moment): boolean => kind === 'before-tool' || kind === 'after-tool';

/** Whether a moment around a tool tells us nothing new about the agent, which is true of most. */
export function isUneventful(agent: Agent, moment: Moment): boolean {
  const { subagent, delegates, bell } = moment;
  if (agent.trouble !== troubleAfter(agent, moment).trouble) return false;
  const isWorking = agent.state === 'busy' && agent.interruption === null && !agent.serverless;
  return subagent !== undefined || (isWorking && !delegates && (bell === undefined || bell === agent.bell));
}

/** Records the moment. `keepGoing` says that mail should keep the agent from stopping. */
export async function noteMoment(tx: Tx, before: Agent, moment: Moment): Promise<{ agent: Agent; keepGoing: boolean }> {
  const { kind, delegates, bell } = moment;
  const { trouble, asker } = troubleAfter(before, moment);
  // A subagent's prompt holds up its parent too. Nothing else that it does is the parent's.
  if (kind === 'permitted' || moment.subagent)
    return { agent: await change(tx, before, { trouble, asker }), keepGoing: false };
  let agent = moment.words.prompt !== undefined ? await resetWakes(tx, before) : before;

  const ends = kind === 'stop' || kind === 'failure';
  const step = delegates ? (kind === 'before-tool' ? 1 : -1) : 0;
  const delegations = ends || kind === 'prompt' ? 0 : Math.max(0, agent.delegations + step);
  let delegatedAt = agent.delegatedAt ?? (delegations > 0 ? tx.now : null);
  if (delegatedAt !== null && delegations === 0) {
    // The subagent may have been given mail that its parent never saw. Twice is better than never.
    await unseeMailSince(tx, agent.key, delegatedAt);
    delegatedAt = null;
  }

  // A client may report more of a turn after its interruption, which must not count as going on.
  const stopped = moment.interrupted || (agent.interruption === 'stopped' && (ends || kind === 'after-tool'));
  const keepGoing = kind === 'stop' && !stopped && trouble !== 'failed' && (await spendWake(tx, agent));
  const resting = ends || stopped ? !keepGoing : kind === 'start' && (!moment.midTurn || agent.state !== 'busy');
  agent = await change(tx, agent, {
    state: resting ? 'idle' : 'busy',
    trouble,
    asker,
    interruption: stopped ? 'stopped' : null,
    serverless:
      moment.needsServer && (kind === 'prompt' || (keepGoing && agent.serverless)) && hasNoServer(agent) ? 1 : 0,
    polls: moment.polls ? 1 : 0,
    delegatedAt,
    delegations,
    ...(bell !== undefined && { bell }),
    ...(kind === 'start' && { briefed: 0 }),
  });
  return { agent, keepGoing };
}

/** Whether to wake the session now. Makes nobody join, and takes the write lock only for a wake that is due. */
export async function takeWake({ store }: Context, session: Session): Promise<boolean> {
  async function dueAgent(tx: Tx): Promise<Agent | undefined> {
    const agent = await activeAgentOf(tx, session);
    return agent && (await isDueForWake(tx, agent)) ? agent : undefined;
  }
  const seen = await store.read(dueAgent);
  if (!seen) return false;
  return store.write(
    async (tx) => {
      const agent = await dueAgent(tx);
      return agent !== undefined && spendWake(tx, agent);
    },
    seen.ownRoom === null ? undefined : [seen.ownRoom],
  );
}
