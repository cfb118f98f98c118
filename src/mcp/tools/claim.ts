import { someLabels } from '../../base/lists.js';
import { claim as claimResources } from '../../core/claims/claiming.js';
import { describeConflict } from '../../render/claims.js';
import { list, required, seconds, text } from '../parameters.js';
import { defineTool, heedsMail } from '../tool.js';

export const claim = defineTool({
  name: 'claim',
  description: 'Reserve files or a name before you work on them. You get all or none.',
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
    if (!outcome.granted) return { room: outcome.room, refused: true, lines: describeConflict(outcome) };
    return {
      room: outcome.room,
      lines: [`Claimed: ${someLabels(outcome.resources, 20)}. Call release when you are done.`],
    };
  },
});
