import { visible } from '../../base/text.js';
import { agentsPresent, membersOf, updateMember } from '../../store/members.js';
import { deleteNotesOf, deleteNotesSeenBefore } from '../../store/notes.js';
import { getRoom } from '../../store/rooms.js';
import { hasToken, moveTokens } from '../../store/tokens.js';
import type { Lifecycle } from '../lifecycle.js';
import { DAY } from '../limits.js';
import { locate } from '../rooms/places.js';
import { enrol, join } from './presence.js';

export const agentsLifecycle: Lifecycle = {
  agentReplaced: (tx, agent) => deleteNotesOf(tx, agent.key),
  keepsAgent: (tx, agent) => hasToken(tx, agent.key),

  async roomsMerged(tx, { from, into, root, remarks }) {
    const present = await agentsPresent(tx, from.key);
    for (const member of await membersOf(tx, from.key)) {
      const enrolled = await enrol(
        tx,
        into.key,
        { key: member.agent, generation: member.agentGeneration },
        member.directory,
      );
      await updateMember(tx, enrolled, { status: enrolled.status ?? member.status });
      const agent = present.find(({ key }) => key === member.agent);
      if (agent && !enrolled.present)
        await join(tx, await getRoom(tx, into.key), agent, locate(member.directory, member.directory));
    }
    if (await moveTokens(tx, from.key, { room: into.key, root })) {
      remarks.push(
        `The tokens for ${visible(from.path)} now open this room and all its history. \`agent-messaging token list\` shows them.`,
      );
    }
  },

  tidy: (tx) => deleteNotesSeenBefore(tx, tx.now - DAY),
};
