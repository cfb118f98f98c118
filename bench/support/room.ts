import { fileURLToPath } from 'node:url';
import type { World } from '../../test/support/world.js';
import type { Filling } from './fill.js';
import type { Kind } from './text.js';

const FILL = [
  process.execPath,
  '--import',
  import.meta.resolve('tsx'),
  fileURLToPath(new URL('fill.ts', import.meta.url)),
];

export function keeping(kept: number): Record<string, string> {
  return { MCP_MESSAGE_RETENTION_LIMIT: String(kept) };
}

/** Fills the world's room to its limit with real sends. An import would be quicker, but stores an extra id with each. */
export async function fillRoom(world: World, kept: number, kind: Kind): Promise<void> {
  const filling: Filling = { store: world.store, project: world.project, env: keeping(kept), count: kept, kind };
  await world.cli([JSON.stringify(filling)], { command: FILL });
}

/** Throws unless the room holds exactly its limit, which means that every send prunes. */
export async function checkFull(world: World, kept: number): Promise<void> {
  const [{ messages, retention }] = JSON.parse(await world.cli(['rooms', '--json']));
  if (messages !== kept || retention !== kept) {
    throw new Error(`The room should be full at ${kept} messages, but holds ${messages} with a limit of ${retention}.`);
  }
}
