import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { type HookedSession, startSession } from '../../test/support/session.js';
import type { World } from '../../test/support/world.js';

export interface HookAnswer {
  json: { hookSpecificOutput?: { permissionDecision?: string } };
  context: string;
}

export const editOf = (file_path: string): object => ({ tool_name: 'Edit', tool_input: { file_path } });

export const commandOf = (command: string): object => ({ tool_name: 'Bash', tool_input: { command } });

export const isDenial = ({ json }: HookAnswer): boolean => json.hookSpecificOutput?.permissionDecision === 'deny';

/** A session of Claude Code in the middle of a turn, whose server runs the hooks. */
export async function workingSession(world: World, cwd = world.project): Promise<HookedSession> {
  const session = await startSession(world, 'claude', { cwd });
  await session.connect(session.env);
  await session.toolHook('UserPromptSubmit', { prompt: 'Go on.' });
  return session;
}

/** Throws if the hook said something, since then it is not the one that is to be measured. */
export async function expectQuiet(hook: Promise<HookAnswer>): Promise<void> {
  const { json } = await hook;
  if (Object.keys(json).length > 0) throw new Error(`Expected silence, but got ${JSON.stringify(json)}`);
}

/** A hook that fails is silent too. */
export function expectNoFailure(world: World): void {
  const [failure] = recentHookFailures(world.store);
  if (failure) throw new Error(`A hook was silent because it failed: ${failure}`);
}
