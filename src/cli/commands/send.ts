import { Option } from 'commander';
import { BadInput, errorText, Refusal } from '../../base/errors.js';
import { decodeText } from '../../base/files.js';
import { visible } from '../../base/text.js';
import { pinStore } from '../../core/config/context.js';
import { sendAsPerson } from '../../core/connections/person.js';
import { LIMITS } from '../../core/limits.js';
import { awaitAnswer } from '../../core/mail/questions.js';
import { cleanNames } from '../../core/messages/addressing.js';
import { messageJson } from '../../core/messages/json.js';
import { messageTooLarge } from '../../core/messages/limits.js';
import { MistypedName } from '../../core/messages/unknown-names.js';
import { MESSAGE_TYPES, type MessageType } from '../../core/types.js';
import { toChoice, toMessageId, toObject, toSeconds } from '../../core/values.js';
import { describeSent, whyNoAnswer } from '../../render/sent.js';
import { type CommandFactory, collect, command, placeOf, type RoomOptions } from '../command.js';
import { note, print, printJson } from '../terminal.js';

interface Options extends RoomOptions {
  type?: MessageType;
  metadata?: Record<string, unknown>;
  to?: string[];
  replyTo?: number;
  wait?: number;
  as?: string;
  quiet?: boolean;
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
    throw new BadInput(`Cannot send standard input: ${errorText(cause)}.`, `Convert it, or send the file's path.`, {
      cause,
    });
  }
}

/** A script cannot always change its text, and only this command has a way round that. */
function withFlag(error: unknown): never {
  if (!(error instanceof MistypedName)) throw error;
  throw new Refusal(error.code, error.problem, `${error.fix} To send it as it is, add --to all.`);
}

export const send: CommandFactory = (context) =>
  command('send', 'post a message as Human', [
    'agent-messaging send "Please stop editing package.json"',
    'agent-messaging send --to Hans --wait 120 "Is the migration safe to run?"',
    'agent-messaging send --reply-to 7 "Yes, go ahead"',
    'git log -3 --oneline | agent-messaging send --as ci --type notification',
  ])
    .argument('[text...]', 'the message (default: standard input)')
    .option('--to <names>', 'whose mail it is: names separated by commas, or "all"', collect)
    .option('--reply-to <id>', 'the message that this answers', (value) => toMessageId('--reply-to', value))
    .option('--wait <seconds>', 'wait for a reply and print its text; exit 1 if none comes', (value) =>
      toSeconds('--wait', value),
    )
    .addOption(new Option('--quiet', "make it nobody's mail, so that nobody is woken").conflicts(['to', 'wait']))
    .option('--type <type>', MESSAGE_TYPES.join(', '), (value) => toChoice('--type', value, MESSAGE_TYPES))
    .option('--metadata <json>', 'a JSON object to attach', (value) => toObject('--metadata', value))
    .option('--as <name>', "post under a script's name, which cannot be an agent's")
    .option('--json', 'print the message, or with --wait the reply, as JSON')
    .action(async (words: string[], options: Options) => {
      const place = placeOf(context(), options);
      const text = words.join(' ');
      const content = words.length === 0 || text === '-' ? await readStandardInput() : text;
      const { type, metadata, replyTo, wait: waitSeconds, json } = options;
      const to = options.to && cleanNames('--to', options.to);
      if (options.to && !to)
        throw new BadInput('--to is empty.', 'Give it a name, or leave it out.', { argument: '--to' });
      const sent = await sendAsPerson(
        context(),
        place,
        { content, type, metadata, to, replyTo, waitSeconds, quiet: options.quiet },
        options.as,
      ).catch(withFlag);
      (json || waitSeconds ? note : print)(...describeSent(sent, '--project'));
      if (!waitSeconds) return json ? printJson(messageJson(sent.message)) : undefined;

      const answer = await awaitAnswer(pinStore(context().store), sent, waitSeconds, false);
      if (!answer.reply)
        throw new Refusal(
          'no-answer',
          whyNoAnswer(sent, answer.reason, waitSeconds),
          '`agent-messaging tail -f` shows a late one.',
        );
      note(`Answer #${answer.reply.id} from ${answer.reply.sender}:`);
      if (json) printJson(messageJson(answer.reply));
      else
        print(
          process.stdout.isTTY
            ? answer.reply.content.split(/\r?\n/).map(visible).join('\n')
            : answer.reply.content.toWellFormed(),
        );
    });
