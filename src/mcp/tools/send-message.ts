import { sendAsAgent } from '../../core/sending.js';
import { MESSAGE_TYPES } from '../../core/types.js';
import { describeSent } from '../../render/sent.js';
import { choice, object, required, text } from '../parameters.js';
import { defineTool } from '../tool.js';

export const sendMessage = defineTool({
  name: 'send_message',
  description: 'Tell the other agents on this project what you start, finish or change that affects them.',
  effect: 'add',
  parameters: {
    message: required(text('Short text. For anything long, send a file path.')),
    message_type: choice('A label only. Default text.', MESSAGE_TYPES),
    metadata: object('Structured data to attach.'),
  },
  async run(args, { connection }) {
    const draft = { content: args.message, type: args.message_type, metadata: args.metadata };
    const sent = await sendAsAgent(connection, args.project_path, draft);
    return { room: sent.room, lines: describeSent(sent, 'project_path') };
  },
});
