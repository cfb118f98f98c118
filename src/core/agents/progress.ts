import { activityOf } from '../../store/activity.js';
import type { Context } from '../config/context.js';
import { activeAgentOf } from './matching.js';
import type { Session } from './session.js';

/** Where a session's turn stands, as its hooks last said. */
interface Progress {
  id: string | undefined;
  turnRuns: boolean;
  blocked: boolean;
  /** When that state began, by this machine's clock, which need not be the store's. */
  since: number | undefined;
}

/** Makes nobody join, and counts as no sign of life. */
export function progressOf({ store }: Context, session: Session): Promise<Progress | undefined> {
  return store.read(async (tx) => {
    const agent = await activeAgentOf(tx, session);
    if (!agent || agent.ownRoom === null) return undefined;
    const skew = Date.now() - tx.now;
    const activity = await activityOf(tx, agent.ownRoom, agent.key);
    return {
      id: agent.sessionId ?? undefined,
      turnRuns: agent.state === 'busy',
      blocked: agent.trouble === 'blocked',
      since: activity && activity.since + skew,
    };
  });
}
