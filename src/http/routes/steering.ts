// What the person changes, apart from sending. Each of these can be repeated with no second effect.
import { type Handler, Hono, type HonoRequest } from 'hono';
import type { Actor } from '../../core/actor.js';
import { splitTypedList } from '../../core/claims/typed-list.js';
import type { Context } from '../../core/config/context.js';
import { freeClaim, personIn } from '../../core/connections/person.js';
import { dismissMail, dismissMailUpTo } from '../../core/mail/dismissing.js';
import { oneName } from '../../core/messages/addressing.js';
import { changePins, pinId } from '../../core/pins/pins.js';
import { ANYONE, addTask, type NewTask } from '../../core/tasks/adding.js';
import { assignTask, editTask } from '../../core/tasks/editing.js';
import { cancelTask, dropTask, finishTask } from '../../core/tasks/finishing.js';
import { taskId } from '../../core/tasks/wording.js';
import { toId, toInteger, toList, toMessageId, toObject, toTaskIds, toText } from '../../core/values.js';
import { dismissWork } from '../../core/views/endangered.js';
import { bodyOf, optional, roomOf } from '../requests.js';

type TaskChange = { id: number; version: string | undefined; to: string | undefined; note: string | undefined };

const textOf = (name: string, value: unknown): string | undefined => optional(value, (given) => toText(name, given));
const nameOf = (value: unknown): string | undefined => optional(value, (given) => oneName('to', toList('to', given)));

/** A field that is missing is left alone, and one that is empty is cleared. */
async function taskFields(
  actor: Actor,
  { title, note, after, resources, to }: Record<string, unknown>,
): Promise<NewTask> {
  const given = <T>(value: unknown, read: () => T): T | undefined =>
    value === undefined || value === null ? undefined : read();
  const { directory } = await actor.place();
  return {
    title: given(title, () => toText('title', title)),
    note: given(note, () => toText('note', note)),
    after: given(after, () => toTaskIds('after', after)),
    resources: given(resources, () =>
      typeof resources === 'string' ? splitTypedList(resources, directory) : toList('resources', resources),
    ),
    to: given(to, () => nameOf(to) ?? ANYONE),
  };
}

export function steering(context: Context): Hono {
  const { store } = context;
  const person = async (request: HonoRequest): Promise<Actor> => personIn(context, await roomOf(context, request));

  /** `version` is the task's as the page showed it. */
  async function taskChange(request: HonoRequest): Promise<TaskChange> {
    const { id, version, to, note } = await bodyOf(request);
    return { id: toId('id', id, 'T'), version: textOf('version', version), to: nameOf(to), note: textOf('note', note) };
  }

  function ending(end: (actor: Actor, change: TaskChange) => Promise<unknown>): Handler {
    return async (c) => end(await person(c.req), await taskChange(c.req)).then(() => c.json({}));
  }

  return new Hono()
    .post('/rooms/:key/release', async (c) => {
      const { pattern, holder } = await bodyOf(c.req);
      await freeClaim(context, await roomOf(context, c.req), toText('pattern', pattern), textOf('holder', holder));
      return c.json({});
    })
    .post('/rooms/:key/dismiss', async (c) => {
      await dismissMail(store, await roomOf(context, c.req), toMessageId('id', (await bodyOf(c.req)).id));
      return c.json({});
    })
    .post('/dismiss', async (c) => {
      const upTo = Object.entries(toObject('upTo', (await bodyOf(c.req)).upTo));
      await dismissMailUpTo(
        store,
        new Map(upTo.map(([room, id]) => [toInteger('room', room, 1), toMessageId('id', id)])),
      );
      return c.json({});
    })
    .post('/rooms/:key/dismiss-work', async (c) => {
      const { id, agent, directory } = await bodyOf(c.req);
      await dismissWork(context, await roomOf(context, c.req), {
        id: toText('id', id),
        agent: toText('agent', agent),
        directory: toText('directory', directory),
      });
      return c.json({});
    })
    .post('/rooms/:key/tasks', async (c) => {
      const [actor, body] = [await person(c.req), await bodyOf(c.req)];
      const { task, isNew } = await addTask(actor, {
        ...(await taskFields(actor, body)),
        key: textOf('key', body.key),
      });
      return c.json({ id: taskId(task), isNew });
    })
    .post('/rooms/:key/tasks/edit', async (c) => {
      const [actor, body] = [await person(c.req), await bodyOf(c.req)];
      await editTask(actor, { ...(await taskChange(c.req)), ...(await taskFields(actor, body)) });
      return c.json({});
    })
    .post('/rooms/:key/tasks/assign', async (c) => {
      const { id, to } = await taskChange(c.req);
      await assignTask(await person(c.req), id, to);
      return c.json({});
    })
    .post('/rooms/:key/tasks/reopen', ending(dropTask))
    .post('/rooms/:key/tasks/done', ending(finishTask))
    .post('/rooms/:key/tasks/cancel', ending(cancelTask))
    .post('/rooms/:key/pins', async (c) => {
      const { added } = await changePins(await person(c.req), {
        text: toText('text', (await bodyOf(c.req)).text ?? ''),
      });
      return c.json({ id: added && pinId(added) });
    })
    .post('/rooms/:key/pins/remove', async (c) => {
      await changePins(await person(c.req), { remove: toId('id', (await bodyOf(c.req)).id, 'P') });
      return c.json({});
    });
}
