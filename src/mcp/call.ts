// The one error boundary of the tools: whatever happens, the model gets a text that it can act on.
import { BadInput, explain, Refusal, StoreFailure } from '../base/errors.js';
import { quote } from '../base/text.js';
import type { Call, Reply } from './tool.js';
import { TOOLS } from './tools/index.js';

export interface Outcome {
  text: string;
  isError: boolean;
}

async function run(name: string, given: Record<string, unknown>, call: Call): Promise<Reply> {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (!tool)
    throw new BadInput(`Unknown tool ${quote(name)}. Valid tools: ${TOOLS.map((known) => known.name).join(', ')}.`);
  return tool.run(given, call);
}

async function refuse(error: unknown, { connection }: Call): Promise<Reply> {
  if (!(error instanceof Refusal)) process.stderr.write(`${error instanceof Error ? error.stack : error}\n`);
  const lines = [explain(error)];
  if (error instanceof StoreFailure) return { lines, room: undefined };
  // A refusal starts with the agent's name too, and a first call that is refused has not been given one.
  return { lines, room: await connection.look(undefined, async (_, { room }) => room?.key).catch(() => undefined) };
}

export async function callTool(name: string, given: Record<string, unknown>, call: Call): Promise<Outcome> {
  const { connection } = call;
  let isError = false;
  const reply = await run(name, given, call).catch((error: unknown) => {
    isError = true;
    return refuse(error, call);
  });
  const lines = [`You are: ${connection.agent?.name ?? '(no name yet)'}`, ...reply.lines, ...connection.takeRemarks()];
  return { text: lines.join('\n'), isError };
}
