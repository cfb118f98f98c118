import { someLabels } from '../../base/lists.js';
import { claim as claimResources } from '../../core/claims/claiming.js';
import { release as releaseResources } from '../../core/claims/releasing.js';
import { afterRelease } from '../../core/tasks/settling.js';
import { taskId } from '../../core/tasks/wording.js';
import { describeCommitted, describeConflict } from '../../render/claims.js';
import { describeSent } from '../../render/sent.js';
import { list, name, required, seconds, text } from '../parameters.js';
import { defineTool, heedsMail } from '../tool.js';

export const claim = defineTool({
  name: 'claim',
  description: 'Reserve files or a name, for work that must be exclusive. You get all or none.',
  effect: 'set',
  parameters: {
    resources: required(list('Files, folders, globs (*, **), or names like task:login, port:3000.')),
    reason: text('Shown to those you block.'),
    wait_seconds: seconds('Wait this long if taken.'),
  },
  async run({ resources, reason, wait_seconds = 0, project_path }, call) {
    const { connection, client, subagent, signal } = call;
    const waitSeconds = Math.min(wait_seconds, client.longestWaitSeconds);
    const outcome = await claimResources(
      connection,
      project_path,
      { resources, reason, waitSeconds, heedMail: heedsMail(call), subagent },
      signal,
    );
    const committed = describeCommitted(outcome.committed);
    if (!outcome.granted)
      return { room: outcome.room, refused: true, lines: [...describeConflict(outcome), ...committed] };
    return {
      room: outcome.room,
      lines: [`Claimed: ${someLabels(outcome.resources, 20)}. Call release when you are done.`, ...committed],
    };
  },
});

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
