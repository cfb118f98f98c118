import { DAY } from '../../base/clock.js';
import { visible } from '../../base/text.js';
import { deleteActivityBefore, forgetActivity, moveActivity } from '../../store/activity.js';
import {
  deleteAgentsGoneBefore,
  deleteSessionsReplacedBefore,
  dropStanding,
  type Standing,
  updateSession,
} from '../../store/agents.js';
import { claimsOf } from '../../store/claims.js';
import { agentsPresent, getMember, membershipsOf, membersOf, updateMember } from '../../store/members.js';
import { addNote, deleteNotesOf, deleteNotesSeenBefore } from '../../store/notes.js';
import { getRoom } from '../../store/rooms.js';
import { hasToken, moveTokens } from '../../store/tokens.js';
import type { Lifecycle } from '../lifecycle.js';
import { standingAfter } from '../messages/chatter.js';
import { cutTurn } from './activity.js';
import { enrol, join, livingIn } from './presence.js';

export const agentsLifecycle: Lifecycle = {
  sessionEnded: (tx, agent, { room }) => cutTurn(tx, room, agent),

  async agentReplaced(tx, { key, client, sessionId, session }) {
    // All in the first step, before other concepts delete its claims or leave it notes.
    const [claims, memberships] = await Promise.all([
      claimsOf(tx, key),
      membershipsOf(tx, key),
      deleteNotesOf(tx, key),
    ]);
    if (sessionId === null) return;
    const standing = memberships.map(
      ({ room, seen }): Standing => ({ room, seen, hadClaims: claims.some((claim) => claim.room === room) }),
    );
    await dropStanding(tx, client, sessionId);
    await updateSession(tx, session, { standing: JSON.stringify(standing) });
  },

  async sessionResumed(tx, agent, past) {
    for (const { room, seen, hadClaims } of JSON.parse(past.standing) as Standing[]) {
      const member = await getMember(tx, room, agent.key);
      if (!member) continue;
      const chatter = await standingAfter(tx, await getRoom(tx, room), { ...member, seen });
      await updateMember(tx, member, { ...chatter, session: agent.session, status: null, parts: null, lease: null });
      if (hadClaims)
        await addNote(tx, room, agent.key, 'Your claims ended while you were away. Claim again before you go on.');
    }
  },

  keepsAgent: (tx, agent) => hasToken(tx, agent.key),

  agentChangedRoom: (tx, from, into) => moveActivity(tx, from.room, into.room, from.agent),
  roomForgotten: (tx, room) => forgetActivity(tx, room.key),

  async roomsMerged(tx, { from, into, root, locateIn, remarks }) {
    const present = await agentsPresent(tx, from.key);
    for (const member of await membersOf(tx, from.key)) {
      const enrolled = await enrol(tx, into.key, { key: member.agent, session: member.agentSession }, member.directory);
      await updateMember(tx, enrolled, { status: enrolled.status ?? member.status });
      await moveActivity(tx, from.key, into.key, member.agent);
      const agent = present.find(({ key }) => key === member.agent);
      if (agent && !enrolled.present)
        await join(
          tx,
          await getRoom(tx, into.key),
          agent,
          locateIn(member.directory),
          enrolled,
          await livingIn(tx, into.key),
        );
    }
    if (await moveTokens(tx, from.key, { room: into.key, root })) {
      remarks.push(
        `The tokens for ${visible(from.path)} now open this room and all its history. \`agent-messaging token list\` shows them.`,
      );
    }
  },

  async tidy(tx) {
    await deleteNotesSeenBefore(tx, tx.now - DAY);
    await deleteAgentsGoneBefore(tx, tx.now - 90 * DAY);
    await deleteActivityBefore(tx, tx.now - 7 * DAY);
    await deleteSessionsReplacedBefore(tx, tx.now - 30 * DAY);
  },
};
