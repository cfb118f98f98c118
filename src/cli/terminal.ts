import { createColors } from 'picocolors';
import { visible, wellFormedJson } from '../base/text.js';
import { CLIENTS } from '../clients/index.js';
import type { Context } from '../core/config/context.js';
import type { Viewer } from '../core/config/settings.js';
import { messageJson } from '../core/messages/json.js';
import { HUMAN, SYSTEM } from '../core/messages/names.js';
import { receiptsFor } from '../core/messages/selecting.js';
import type { Message } from '../core/types.js';
import { receiptStyle } from '../render/inbox.js';
import { type MessageStyle, transcriber } from '../render/message.js';

export function print(...lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** Standard error, so that standard output holds only what a program would read. */
export function note(...lines: string[]): void {
  if (lines.length > 0) process.stderr.write(`${lines.join('\n')}\n`);
}

/** One line of JSON. JSON.stringify leaves some characters as they are that a terminal would act on. */
export function printJson(value: unknown): void {
  print(escapeControls(JSON.stringify(value)));
}

export function escapeControls(json: string): string {
  return wellFormedJson(json).replace(/[\x7f-\ud7ff]/g, (char) =>
    visible(char) === char ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const colours = createColors(process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb');
const HUES = ['cyan', 'green', 'yellow', 'magenta', 'blue', 'red'] as const;
const PALETTE = [...HUES.map((hue) => colours[hue]), ...HUES.map((hue) => colours[`${hue}Bright`])];
const senders = new Map<string, number>();

/** Senders get their colours in order of appearance, so that the first twelve all differ. */
export function paintSender(name: string): string {
  if (name === SYSTEM) return colours.dim(name);
  if (name === HUMAN) return colours.bold(name);
  if (!senders.has(name)) senders.set(name, senders.size);
  return PALETTE[(senders.get(name) ?? 0) % PALETTE.length]?.(name) ?? name;
}

/** The last two are conventions that other clients follow. */
const AGENT_SHELL_VARIABLES = [...CLIENTS.flatMap(({ shellVariables }) => shellVariables), 'AI_AGENT', 'AGENT'];

/** Who reads a command's output. A terminal proves nothing: some clients run commands in one, and people use pipes. */
export function viewerOf(env: NodeJS.ProcessEnv): Viewer {
  return AGENT_SHELL_VARIABLES.some((name) => env[name]) ? 'agent' : 'person';
}

/** Prints messages whole: as a transcript with receipts, or as one JSON object a line. */
export function messagePrinter(
  { store }: Context,
  json: boolean | undefined,
): (room: number, messages: Message[]) => Promise<void> {
  const style: MessageStyle = { paintSender };
  const transcribe = transcriber(style);
  return async (room, messages) => {
    if (json) return messages.map(messageJson).forEach(printJson);
    style.labels = receiptStyle(await receiptsFor(store, room, messages)).labels;
    for (const message of messages) print(transcribe(message));
  };
}
