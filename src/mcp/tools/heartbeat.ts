import { visible } from '../../base/text.js';
import { setStatus } from '../../core/agents/status.js';
import { text } from '../parameters.js';
import { defineTool } from '../tool.js';

export const heartbeat = defineTool({
  name: 'heartbeat',
  description: 'Set the status that others see when you take up a task. Not needed to stay active.',
  effect: 'set',
  parameters: { status: text('One line: what you are working on. "-" clears it.') },
  async run(args, { connection }) {
    const { room, status } = await setStatus(connection, args.project_path, args.status);
    return { room, lines: [`Heartbeat recorded.${status ? ` Your status: ${visible(status)}` : ''}`] };
  },
});
