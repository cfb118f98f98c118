//   GET  /api/rooms/KEY/changes           -> Review
//   GET  /api/rooms/KEY/changes/unlanded  -> UnlandedBranch[]
//   GET  /api/rooms/KEY/changes/turn      ?directory&agent&from&to -> [{path, added, removed}]
//   GET  /api/rooms/KEY/changes/diff      ?directory&agent&path, and perhaps from, to and unfold -> FileDiff
//   GET  /api/rooms/KEY/changes/loss      ?directory&loss, and perhaps unfold -> LostLines
//   POST /api/rooms/KEY/changes/undo      {directory, agent, path?, version} -> {paths, losses}
//   POST /api/rooms/KEY/changes/restore   {directory, loss} -> {paths}
import { Hono, type HonoRequest } from 'hono';
import { BadInput } from '../../base/errors.js';
import type { Context } from '../../core/config/context.js';
import { toInteger, toText } from '../../core/values.js';
import { diffOfWork, filesOfTurn, journalInRoom, reviewRoom, unlandedInRoom } from '../../core/views/review.js';
import { lostLines, restoreLoss, undoShown } from '../../core/views/review-actions.js';
import type { TimeSpan } from '../../core/views/review-types.js';
import { bodyOf, roomOf } from '../requests.js';

function toSpan({ from, to }: Record<string, string>): TimeSpan {
  const span = { from: Number(from), to: Number(to) };
  if (span.from <= span.to) return span;
  throw new BadInput('from and to must be times in epoch milliseconds, the earlier first.', '');
}

export function reviewing(context: Context): Hono {
  const journalOf = async (request: HonoRequest, directory: unknown) =>
    journalInRoom(context, await roomOf(context, request), toText('directory', directory));

  return new Hono()
    .get('/rooms/:key/changes', async (c) => c.json(await reviewRoom(context, await roomOf(context, c.req))))
    .get('/rooms/:key/changes/unlanded', async (c) =>
      c.json(await unlandedInRoom(context, await roomOf(context, c.req))),
    )
    .get('/rooms/:key/changes/turn', async (c) => {
      const query = c.req.query();
      return c.json(filesOfTurn(await journalOf(c.req, query.directory), toText('agent', query.agent), toSpan(query)));
    })
    .get('/rooms/:key/changes/diff', async (c) => {
      const query = c.req.query();
      const turn = query.from === undefined ? undefined : toSpan(query);
      const wanted = { agent: toText('agent', query.agent), path: toText('path', query.path), turn };
      return c.json(diffOfWork(await journalOf(c.req, query.directory), wanted, 'unfold' in query));
    })
    .get('/rooms/:key/changes/loss', async (c) => {
      const query = c.req.query();
      return c.json(
        lostLines(await journalOf(c.req, query.directory), toInteger('loss', query.loss, 1), 'unfold' in query),
      );
    })
    .post('/rooms/:key/changes/undo', async (c) => {
      const { directory, agent, path, version } = await bodyOf(c.req);
      const shown = {
        agent: toText('agent', agent),
        path: path === undefined ? undefined : toText('path', path),
        version: toText('version', version),
      };
      return c.json(await undoShown(context, await journalOf(c.req, directory), shown));
    })
    .post('/rooms/:key/changes/restore', async (c) => {
      const { directory, loss } = await bodyOf(c.req);
      return c.json({
        paths: await restoreLoss(context, await journalOf(c.req, directory), toInteger('loss', loss, 1)),
      });
    });
}
