// The one error boundary of the tools: whatever happens, the model gets a text that it can act on.
import { steadyNow } from '../base/clock.js';
import { explain, Refusal, StoreFailure } from '../base/errors.js';
import { BOOKKEEPING_MS } from '../core/bookkeeping.js';
import type { Handover } from '../core/mail/handover.js';
import { collect, type Inbox } from '../core/mail/inbox.js';
import { describeInbox, fitting } from '../render/inbox.js';
import { clipped, reserve, resultBudget } from '../render/listing.js';
import type { Reply, ToolContext } from './tool.js';
import { toolNamed } from './tools/index.js';

export interface ToolOutcome {
  text: string;
  isError: boolean;
  /** To be confirmed once the text has gone out. */
  handover?: Handover | undefined;
}

/** As the reason of a call's signal: stop waiting, but give the result, because the client is still there. */
export class Interruption extends Error {}

/** A refusal is a result like any other: it starts with the agent's name and ends with its mail. */
async function refuse(
  error: unknown,
  { project_path }: Record<string, unknown>,
  { connection }: ToolContext,
): Promise<Reply> {
  if (!(error instanceof Refusal)) process.stderr.write(`${error instanceof Error ? error.stack : error}\n`);
  const lines = [explain(error)];
  if (error instanceof StoreFailure) return { lines, room: undefined, storeFailed: true };
  return { lines, room: await connection.roomForRefusal(project_path ? String(project_path) : undefined) };
}

/** The call itself has taken effect by now, so a failure here must not turn it into an error. */
async function unseenAfter(
  lines: string[],
  { room, shown, storeFailed }: Reply,
  { connection, client, subagent, scripts }: ToolContext,
): Promise<Inbox | undefined> {
  if (!connection.agent || storeFailed) return undefined;
  const { store, awaited } = connection;
  const given = scripts ? { mail: false } : { mail: !subagent, shown };
  const wanted = { ...given, chatter: false, fit: fitting(resultBudget(client).less(reserve(1500)).after(lines)) };
  const { agent } = connection;
  const inbox = await collect({ store, awaited, deadline: steadyNow() + BOOKKEEPING_MS }, agent, room, wanted).catch(
    () => undefined,
  );
  // The hook after this call gives the chatter, so a count here would cost a call that finds nothing.
  const hookFollows = agent.state === 'busy' && !shown;
  return inbox && hookFollows ? { ...inbox, chatterLeft: 0 } : inbox;
}

export function callTool(name: string, given: Record<string, unknown>, call: ToolContext): Promise<ToolOutcome> {
  return answer(name, given, call).finally(() => call.connection.awaited.delete(call));
}

async function answer(name: string, given: Record<string, unknown>, call: ToolContext): Promise<ToolOutcome> {
  const { connection, client, signal, subagent, scripts } = call;

  const reply = await toolNamed(name)
    .run(given, call)
    .catch((error: unknown): Promise<Reply> | Reply => {
      return signal.aborted
        ? { lines: [], room: undefined }
        : refuse(error, given, call).then((refusal) => ({ ...refusal, refused: true }));
    });
  const interruption = signal.reason instanceof Interruption ? [signal.reason.message] : [];
  if (signal.aborted && interruption.length === 0) {
    await reply.inbox?.handover?.abandon();
    return { text: 'Cancelled.', isError: true };
  }
  const me = connection.agent?.name ?? '(no name yet)';
  const remarks = scripts && !reply.inbox ? [] : connection.takeRemarks();
  const lines = [`You are: ${me}`, ...reply.lines, ...interruption, ...remarks];
  const inbox =
    reply.inbox ?? (signal.aborted && reply.room === undefined ? undefined : await unseenAfter(lines, reply, call));
  if (inbox && !reply.inbox && !subagent) lines.push(...describeInbox(inbox));
  if (scripts) {
    scripts.hasLeftMail = inbox !== undefined && inbox.mailLeft + inbox.elsewhere.length > 0;
    if (reply.inbox) {
      lines.push(...scripts.takeReminder());
      scripts.keep(client, me, subagent, remarks, reply.inbox);
    }
  }
  // Messages and notes have been fitted, and come before anything that could be too much.
  const text = clipped(lines.join('\n'), resultBudget(client));
  return { text, isError: reply.refused === true, handover: inbox?.handover };
}
