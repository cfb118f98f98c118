import { openStore } from '../../src/core/config/context.js';
import { readSettings } from '../../src/core/config/settings.js';
import { createToken } from '../../src/core/connections/tokens.js';
import { locate } from '../../src/core/rooms/places.js';
import type { World } from '../../test/support/world.js';

/** Tokens for a directory's room, in the order of the names. `token create` would start a process for each. */
export async function createTokens(world: World, directory: string, names: string[]): Promise<string[]> {
  const settings = readSettings({ ...world.env, AGENT_MESSAGING_HOME: world.store }, directory, console.error);
  const store = openStore(settings);
  try {
    const place = locate(directory, directory);
    const tokens: string[] = [];
    for (const name of names) tokens.push((await createToken({ store, settings }, place, name)).secret);
    return tokens;
  } finally {
    await store.close();
  }
}
