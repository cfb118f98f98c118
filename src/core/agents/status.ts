import { MINUTE } from '../../base/clock.js';
import { getMember, updateMember } from '../../store/members.js';
import type { Connection } from '../connection.js';
import { checkShortText } from '../limits.js';
import { postNotices } from '../messages/posting.js';

const CLEAR = '-';
const NOTICE_INTERVAL = 5 * MINUTE;

/** Sets the agent's status if one is given, and returns the status that it now has. */
export function setStatus(
  connection: Connection,
  projectPath: string | undefined,
  given: string | undefined,
): Promise<{ room: number; status: string | null }> {
  const line = given && checkShortText('status', given).trim().replace(/\s+/g, ' ');
  return connection.visit(projectPath, async (tx, { agent, room }) => {
    const member = await getMember(tx, room.key, agent.key);
    const status = line === CLEAR ? null : line || (member?.status ?? null);
    if (
      member &&
      (status !== member.status || Math.abs(tx.now - (member.heartbeatAt ?? -Infinity)) >= NOTICE_INTERVAL)
    ) {
      await updateMember(tx, member, { status, heartbeatAt: tx.now });
      await postNotices(tx, room.key, `${agent.name} is active${status ? ` (status: ${JSON.stringify(status)})` : ''}`);
    }
    return { room: room.key, status };
  });
}
