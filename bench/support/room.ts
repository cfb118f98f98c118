import { fileURLToPath } from 'node:url';
import type { TestAgent, World } from '../../test/support/world.js';
import type { Filling } from './fill.js';
import type { Call } from './measure.js';
import { Random } from './random.js';
import { type Kind, WRITERS } from './text.js';

/** So many sends pay for compressing one block of messages and deleting another. */
export const BLOCK = 256;

/** A call that sends prose. The text is written beforehand, so that writing it is not timed. */
export function sendingProse(agent: TestAgent): Call {
  const random = new Random(2);
  const messages = Array.from({ length: 1000 }, () => WRITERS.prose(random));
  return () => agent.send(random.pick(messages));
}

export const perSecond = (ms: number): string => (1000 / ms).toFixed(0);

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
