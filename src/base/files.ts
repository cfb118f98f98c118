import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  type Stats,
  statSync,
} from 'node:fs';
import { attempt, errorCode, errorText, Refusal } from './errors.js';
import { visible } from './text.js';

/** Text as editors and shells save it: UTF-8 with or without a BOM, or UTF-16 with one. Unless `fatal`, other bytes become U+FFFD. */
export function decodeText(bytes: Uint8Array, fatal = true): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[Buffer.from(bytes.subarray(0, 2)).toString('hex')];
  try {
    return new TextDecoder(encoding, { fatal }).decode(bytes);
  } catch (cause) {
    throw new Error('it is not UTF-8 text', { cause });
  }
}

export function isMissing(error: unknown): boolean {
  return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The object in a small JSON file, or undefined if there is no such file. An empty file is an empty object. */
export function readJsonObject(file: string, fix: string): Record<string, unknown> | undefined {
  try {
    // Every call asks for config.json, which most people lack, and throwing is slow.
    if (!statSync(file, { throwIfNoEntry: false })) return undefined;
    const value: unknown = JSON.parse(decodeText(readFileSync(file)).trim() || '{}');
    if (!isRecord(value)) throw new Error('it holds no JSON object');
    return value;
  } catch (cause) {
    if (isMissing(cause)) return undefined;
    // The parser's own message quotes the file, which may hold a password.
    const reason =
      cause instanceof SyntaxError
        ? `it is not valid JSON${/ at position \d+/.exec(cause.message) ?? ''}`
        : errorText(cause);
    throw new Refusal('bad-file', visible(`Cannot read ${file}: ${reason}.`), fix);
  }
}

/** A file's text, or undefined if it cannot be read for any reason. */
export function peek(file: string): string | undefined {
  return attempt(() => decodeText(readFileSync(file), false));
}

/** Of a link itself, not of its target. Undefined if there is nothing that may be looked at. */
export function statOf(path: string): Stats | undefined {
  return attempt(() => lstatSync(path));
}

/** None if it cannot be listed. */
export function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder)) ?? [];
}

/** At most so many bytes from one end of a file. */
export function readPart(file: string, from: 'start' | 'end', most: number): Buffer {
  // Opening a pipe would otherwise wait for a writer.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(descriptor);
    const bytes = Buffer.alloc(Math.min(size, most));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, from === 'end' ? size - bytes.length : 0));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for anything but JSON. */
export function parseJson(text: string | undefined): unknown {
  return attempt(() => JSON.parse(text ?? ''));
}
