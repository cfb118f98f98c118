// What the hook after a call says of it: the file that it has read, or that it has failed.
import { resolve } from 'node:path';
import { absolutePath } from '../base/paths.js';
import { actionOf, filesRead } from '../clients/actions.js';
import type { Client, EndedCall, HookEvent } from '../clients/client.js';
import type { Context } from '../core/config/context.js';
import { takeFailure } from '../core/guard/failures.js';
import { noteSeen } from '../core/guard/fresh-view.js';
import type { Recorder } from '../core/guard/recorder.js';
import { describeFailure } from '../render/fresh-view.js';

/** What a subagent has read or run is not in its parent's conversation. */
const callsOf = (event: HookEvent): EndedCall[] =>
  event.kind !== 'after-tool' || event.subagent ? [] : (event.batch ?? [event]);

export function noteReads(
  context: Context,
  recorder: Recorder,
  client: Client,
  event: HookEvent,
  cwd: string,
): Promise<void> {
  return noteSeen(context.settings, recorder, () =>
    callsOf(event).flatMap((call) =>
      filesRead(client, call, cwd, event.version).map((path) => absolutePath(path, cwd)),
    ),
  );
}

/** At most one line. Call it only if that will reach the model. */
export async function failureLines(
  context: Context,
  recorder: Recorder,
  client: Client,
  event: HookEvent,
  cwd: string,
): Promise<string[]> {
  for (const { tool, toolInput, hasFailed } of callsOf(event)) {
    const action = hasFailed ? actionOf(client, tool, toolInput) : undefined;
    if (action?.kind !== 'shell') continue;
    const start = resolve(cwd, action.directory ?? '.');
    const failure = await takeFailure(context, recorder, action.command, start).catch(() => undefined);
    if (failure) return [describeFailure(failure, cwd)];
  }
  return [];
}
