import { fileURLToPath } from 'node:url';
import type { World } from '../../test/support/world.js';
import type { Filling } from './fill.js';
import type { Kind } from './text.js';

/** Runs a script of this folder, which takes its input as JSON, in a process of its own. */
export function runScript(world: World, name: 'fill' | 'age', input: object): Promise<string> {
  const script = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  return world.cli([JSON.stringify(input)], {
    command: [process.execPath, '--import', import.meta.resolve('tsx'), script],
  });
}

export function keeping(kept: number): Record<string, string> {
  return { MCP_MESSAGE_RETENTION_LIMIT: String(kept) };
}

/** Fills the world's room to its limit with real sends. An import would be quicker, but stores an extra id with each. */
export async function fillRoom(world: World, kept: number, kind: Kind, project = world.project): Promise<void> {
  const filling: Filling = {
    store: world.store,
    url: world.env.AGENT_MESSAGING_URL,
    project,
    env: keeping(kept),
    count: kept,
    kind,
  };
  await runScript(world, 'fill', filling);
}

/** Throws unless the room holds exactly its limit, which means that every send prunes. */
export async function checkFull(world: World, kept: number): Promise<void> {
  const [{ messages, retention }] = JSON.parse(await world.cli(['rooms', '--json']));
  if (messages !== kept || retention !== kept) {
    throw new Error(`The room should be full at ${kept} messages, but holds ${messages} with a limit of ${retention}.`);
  }
}
