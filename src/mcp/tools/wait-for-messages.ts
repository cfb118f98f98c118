import { waitForMessages as wait } from '../../core/mail/waiting.js';
import { fittingHook } from '../../render/hook.js';
import { describeRest, fitting, listInbox } from '../../render/inbox.js';
import { bodyBudget } from '../../render/listing.js';
import { seconds } from '../parameters.js';
import { defineTool } from '../tool.js';

export const waitForMessages = defineTool({
  name: 'wait_for_messages',
  description: 'Get the messages you have not seen, waiting until there is one. Use this instead of polling.',
  effect: 'read',
  parameters: { timeout_seconds: seconds('Default 25. 0 only checks.') },
  async run(args, { connection, signal, client, scripts }) {
    const timeout = Math.min(args.timeout_seconds ?? 25, client.longestWaitSeconds);
    // A hook repeats what a script is given, so that must fit into one.
    const fit = scripts ? fittingHook(client, []) : fitting(bodyBudget(client));
    const { room, inbox } = await wait(connection, args.project_path, timeout, fit, signal);
    const cut = timeout < (args.timeout_seconds ?? 0) ? ` A wait lasts at most ${timeout} s in this client.` : '';
    const heading =
      inbox.messages.length > 0
        ? `${inbox.messages.length} new message(s):`
        : `No new messages in this room${inbox.notes.length > 0 ? ', but note:' : `.${cut}`}`;
    return { room, inbox, lines: [heading, ...listInbox(inbox), ...describeRest(inbox)] };
  },
});
