import { BadInput, errorText } from '../../base/errors.js';
import { decodeText } from '../../base/files.js';
import { LIMITS, messageTooLarge } from '../../core/limits.js';
import { messageJson } from '../../core/message-json.js';
import { sendAsPerson } from '../../core/sending.js';
import { MESSAGE_TYPES, type MessageType } from '../../core/types.js';
import { toChoice, toObject } from '../../core/values.js';
import { describeSent } from '../../render/sent.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { note, print, printJson } from '../terminal.js';

interface Options extends RoomOptions {
  type?: MessageType;
  metadata?: Record<string, unknown>;
  as?: string;
  json?: boolean;
}

async function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) note('Type the message, then press Ctrl-D on a line of its own.');
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    bytes += chunk.length;
    // UTF-16 input may be twice the size of the message that it holds.
    if (bytes > 3 * LIMITS.messageBytes) throw messageTooLarge();
  }
  try {
    return decodeText(Buffer.concat(chunks)).replace(/\r?\n$/, '');
  } catch (cause) {
    throw new BadInput(`Cannot send standard input: ${errorText(cause)}. Convert it, or send the file's path.`, {
      cause,
    });
  }
}

export const send: CommandFactory = (context) =>
  command('send', 'post a message as Human', [
    'agent-messaging send "Please stop editing package.json"',
    'git log -3 --oneline | agent-messaging send --as ci --type notification',
  ])
    .argument('[text...]', 'the message (default: standard input)')
    .option('--type <type>', MESSAGE_TYPES.join(', '), (value) => toChoice('--type', value, MESSAGE_TYPES))
    .option('--metadata <json>', 'a JSON object to attach', (value) => toObject('--metadata', value))
    .option('--as <name>', "post under a script's name, which cannot be an agent's")
    .option('--json', 'print the message as JSON')
    .action(async (words: string[], options: Options) => {
      const place = placeOf(context(), options);
      const text = words.join(' ');
      const content = words.length === 0 || text === '-' ? await readStandardInput() : text;
      const sent = await sendAsPerson(
        context(),
        place,
        { content, type: options.type, metadata: options.metadata },
        options.as,
      );
      if (options.json) printJson(messageJson(sent.message));
      (options.json ? note : print)(...describeSent(sent, '--project'), ...sent.remarks);
    });
