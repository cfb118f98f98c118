import { BadInput } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { release as releaseResources } from '../../core/claims/releasing.js';
import { cleanNames } from '../../core/messages/addressing.js';
import { toList } from '../../core/values.js';
import { describeSent } from '../../render/sent.js';
import { list, text } from '../parameters.js';
import { defineTool } from '../tool.js';

/** Models know `to` as a list from send_message. */
function oneName(argument: string, value: unknown): string | undefined {
  const [name, ...more] = cleanNames(argument, toList(argument, value)) ?? [];
  if (more.length > 0)
    throw new BadInput(`${argument} names several agents.`, 'A claim has one holder: name one.', { argument });
  return name;
}

export const release = defineTool({
  name: 'release',
  description: 'Free your claims when done, or hand them over.',
  effect: 'set',
  parameters: {
    resources: list('Default: all yours.'),
    to: { ...text('The agent that takes over.'), read: oneName },
    note: text('What they need to know.'),
  },
  async run(args, { connection, subagent }) {
    const { room, freed, unheld, kept, sent } = await releaseResources(connection, args.project_path, {
      ...args,
      subagent,
    });
    const heir = sent?.message.to?.[0];
    const lines = [
      freed.length === 0
        ? 'Nothing to release.'
        : `${heir ? `Handed over to ${heir}` : 'Released'}: ${someLabels(freed, 20)}.`,
      ...(kept.length > 0 ? [`You still hold ${someLabels(kept)}, which covers some of it.`] : []),
      ...(unheld.length > 0 ? [`Nobody held: ${someLabels(unheld, 20)}.`] : []),
      ...(sent ? describeSent(sent, 'project_path') : []),
    ];
    return { room, lines };
  },
});
