import { createColors } from 'picocolors';
import { visible, wellFormedJson } from '../base/text.js';
import { HUMAN, SYSTEM } from '../core/messages/names.js';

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
