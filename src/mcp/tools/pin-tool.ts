import { agentActor } from '../../core/actor.js';
import { changePins, pinsForAgent } from '../../core/pins/pins.js';
import { bodyBudget, fitLines } from '../../render/listing.js';
import { describePinChange, listPins } from '../../render/pins.js';
import { id, text } from '../parameters.js';
import { defineTool } from '../tool.js';

export const pin = defineTool({
  name: 'pin',
  description: 'Pin a decision that every agent, also a later one, must know. With no arguments, list the pins.',
  effect: 'set',
  parameters: {
    text: text('Up to 300 characters.'),
    remove: id('A pin that no longer holds, like P2.', 'P'),
  },
  async run({ project_path, ...change }, { connection, client }) {
    if (change.text === undefined && change.remove === undefined) {
      const { room, pins } = await pinsForAgent(connection, project_path);
      return {
        room,
        lines: fitLines(listPins(pins), bodyBudget(client), 'The command `agent-messaging pin` lists all.'),
      };
    }
    const changed = await changePins(agentActor(connection, project_path), change);
    return { room: changed.room, lines: describePinChange(changed) };
  },
});
