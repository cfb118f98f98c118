import { awaitAnswer } from '../../core/mail/questions.js';
import { sendAsAgent } from '../../core/mail/sending.js';
import { MESSAGE_TYPES } from '../../core/types.js';
import { bodyBudget, fitMessages } from '../../render/listing.js';
import { transcriber } from '../../render/message.js';
import { describeSent, whyNoAnswer } from '../../render/sent.js';
import { choice, messageId, names, object, required, seconds, text } from '../parameters.js';
import { defineTool, heedsMail } from '../tool.js';

export const sendMessage = defineTool({
  name: 'send_message',
  description: 'Message the other agents on this project. With wait_seconds it is a question, and returns the answer.',
  effect: 'add',
  parameters: {
    message: required(text('Short text. @Name or @all notifies. For anything long, send a file path.')),
    to: names('Who must see it: agent names, "all" or "human". Without it, nobody is interrupted.'),
    reply_to: messageId('The id that this answers.'),
    wait_seconds: seconds('Wait this long for a reply.'),
    message_type: choice('A label only. Default text.', MESSAGE_TYPES),
    metadata: object('Structured data to attach.'),
  },
  async run(args, call) {
    const { connection, client, signal } = call;
    const { message: content, message_type: type, metadata, to, reply_to: replyTo } = args;
    const waitSeconds = Math.min(args.wait_seconds ?? 0, client.longestWaitSeconds);
    const sent = await sendAsAgent(connection, args.project_path, {
      content,
      type,
      metadata,
      to,
      replyTo,
      waitSeconds,
    });
    const { room } = sent;
    const lines = describeSent(sent, 'project_path');
    if (waitSeconds === 0) return { room, lines };

    connection.awaited.set(call, { room, id: sent.message.id });
    const answer = await awaitAnswer(connection.store, sent, waitSeconds, heedsMail(call), signal);
    if (!answer.reply)
      return {
        room: answer.room,
        lines: [
          ...lines,
          `${signal.aborted ? 'No answer yet.' : whyNoAnswer(sent, answer.reason, waitSeconds)} A late one arrives as mail.`,
        ],
      };
    // A subagent's results use up none of its parent's mail, so it must ask for the rest.
    const style = { restFollows: !call.subagent };
    const shown = fitMessages([answer.reply], bodyBudget(client).after(lines), style);
    return { room: answer.room, shown, lines: [...lines, 'Answer:', ...shown.map(transcriber(style))] };
  },
});
