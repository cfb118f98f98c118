import { someLabels } from '../../base/lists.js';
import { release as releaseResources } from '../../core/claims/releasing.js';
import { afterRelease } from '../../core/tasks/settling.js';
import { taskId } from '../../core/tasks/wording.js';
import { describeSent } from '../../render/sent.js';
import { list, name, text } from '../parameters.js';
import { defineTool } from '../tool.js';

export const release = defineTool({
  name: 'release',
  description: 'Free your claims when done, or hand them over.',
  effect: 'set',
  parameters: {
    resources: list('Default: all yours.'),
    to: name('The agent that takes over.'),
    note: text('What they need to know.'),
  },
  async run(args, { connection, subagent }) {
    const { room, freed, unheld, kept, sent } = await releaseResources(connection, args.project_path, {
      ...args,
      subagent,
    });
    const held = room === undefined ? [] : await afterRelease(connection.store, room);
    const own = held.filter(({ holderKey }) => holderKey === connection.agent?.key).map(taskId);
    const heir = sent?.message.to?.[0];
    const lines = [
      freed.length === 0
        ? 'Nothing to release.'
        : `${heir ? `Handed over to ${heir}` : 'Released'}: ${someLabels(freed, 20)}.`,
      ...(kept.length > 0 ? [`You still hold ${someLabels(kept)}, which covers some of it.`] : []),
      ...(unheld.length > 0 ? [`Nobody held: ${someLabels(unheld, 20)}.`] : []),
      ...(own.length > 0 && !subagent ? [`You still have ${someLabels(own)}. End a task with task done or drop.`] : []),
      ...(sent ? describeSent(sent, 'project_path') : []),
    ];
    return { room, lines };
  },
});
