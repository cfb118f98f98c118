import type { RoomState } from '../../src/http/types/room.js';
import { someNames, visible } from '../text/format.js';
import { Blank, HowToConnect } from './parts.js';

/** Says why a room has no messages. */
export function EmptyConversation({ state: { agents, lastId } }: { state: RoomState }) {
  if (lastId === 0 && agents.length === 0) return <HowToConnect title="No messages yet" />;
  const here = agents.filter(({ state }) => state !== 'away').map(({ name }) => name);
  return (
    <Blank title={lastId === 0 ? 'No messages yet' : 'No messages'}>
      {lastId > 0 && <p>The earlier messages of this room were deleted.</p>}
      <p>{here.length > 0 ? `Write below to reach ${visible(someNames(here))}.` : 'No agent is here now.'}</p>
    </Blank>
  );
}
