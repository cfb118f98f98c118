// Reads the values that tools and commands are given. Models and shells send numbers and objects as strings.

import { DAY, HOUR, MINUTE } from '../base/clock.js';
import { BadInput } from '../base/errors.js';
import { isRecord } from '../base/files.js';
import { figure, quote } from '../base/text.js';

function refuse(argument: string, expected: string, value: unknown): never {
  throw new BadInput(`${argument} must be ${expected}, not ${quote(value)}.`, '', { argument });
}

function fromJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function asNumber(value: unknown): number {
  if (typeof value === 'string') return /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : Number.NaN;
  return typeof value === 'number' ? value : Number.NaN;
}

export function toText(argument: string, value: unknown): string {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return typeof value === 'string' ? value : refuse(argument, 'a string', value);
}

export function toInteger(argument: string, value: unknown, min: number, max = Infinity): number {
  const number = asNumber(value);
  if (Number.isSafeInteger(number) && number >= min && number <= max) return number;
  return refuse(argument, `a whole number from ${min}${max === Infinity ? ' up' : ` to ${figure(max)}`}`, value);
}

export function toSeconds(argument: string, value: unknown): number {
  const number = asNumber(value);
  return Number.isFinite(number) && number >= 0 ? number : refuse(argument, 'a number of seconds, 0 or more', value);
}

export function toMessageId(argument: string, value: unknown): number {
  const id = asNumber(typeof value === 'string' ? value.replace(/^\s*#/, '') : value);
  return Number.isSafeInteger(id) && id >= 0 ? id : refuse(argument, 'a message number such as 7 or "#7"', value);
}

const ID_KINDS = { T: 'task', P: 'pin' };
/** Ids are stored as 32-bit integers. */
const HIGHEST_ID = 1_000_000_000;

export function toId(argument: string, value: unknown, letter: keyof typeof ID_KINDS): number {
  const id = asNumber(typeof value === 'string' ? value.replace(new RegExp(`^\\s*#?${letter}?`, 'i'), '') : value);
  return Number.isInteger(id) && id >= 0 && id <= HIGHEST_ID
    ? id
    : refuse(argument, `the id of a ${ID_KINDS[letter]}, such as "${letter}3"`, value);
}

/** Also several in one string. */
export function toTaskIds(argument: string, value: unknown): number[] {
  const each = [fromJson(value)]
    .flat()
    .flatMap((item) => (typeof item === 'string' ? item.split(/[,\s]+/).filter(Boolean) : [item]));
  return [...new Set(each.map((item) => toId(argument, item, 'T')))];
}

export function toChoice<T extends string>(argument: string, value: unknown, choices: readonly T[]): T {
  const given = typeof value === 'string' ? value.trim().toLowerCase() : value;
  return choices.find((choice) => choice === given) ?? refuse(argument, `one of ${choices.join(', ')}`, value);
}

export function toObject(argument: string, value: unknown): Record<string, unknown> {
  const object = fromJson(value);
  return isRecord(object) ? object : refuse(argument, 'a JSON object such as {"version":"1.2.3"}', value);
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Epoch milliseconds of an ISO 8601 time, local if it has no zone. `Date.parse` alone accepts "1" and 30 February. */
export function parseTime(text: string): number | undefined {
  const [, day, clock = '00:00', zone = ''] = ISO_TIME.exec(text.trim()) ?? [];
  if (day === undefined || new Date(`${day}T00:00Z`).getUTCDate() !== Number(day.slice(8))) return undefined;
  const offset = zone.toUpperCase().replace(/^(.\d\d):?(\d\d)?$/, (_, hours, minutes = '00') => `${hours}:${minutes}`);
  const time = Date.parse(`${day}T${clock.replace(',', '.')}${offset}`);
  return Number.isNaN(time) ? undefined : time;
}

export function toTime(argument: string, value: unknown): number {
  const time = typeof value === 'string' ? parseTime(value) : undefined;
  return time ?? refuse(argument, 'an ISO 8601 time such as 2026-12-25T10:30:00Z', value);
}

/** One string stands for a list of one. */
export function toList(argument: string, value: unknown): string[] {
  const parsed = fromJson(value);
  const list: unknown[] = Array.isArray(parsed) ? parsed : [value];
  return list.map((item) => (typeof item === 'string' ? item : refuse(argument, 'a list of strings', item)));
}

const UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

/** A time that is given as a span before `now`, or in ISO 8601. */
export function toPastTime(argument: string, value: string, now: number): number {
  const [, amount, unit = ''] =
    /^(\d{1,6}(?:\.\d+)?) ?(s|m|h|d|w)(?:ec|econd|in|inute|r|our|ay|eek)?s?$/i.exec(value.trim()) ?? [];
  const time =
    amount && !/ms$/i.test(value.trim()) ? now - Number(amount) * (UNITS[unit.toLowerCase()] ?? 0) : parseTime(value);
  return time === undefined || time > now
    ? refuse(argument, 'a span such as 30m, 2h or 3d, or a past time such as 2026-12-25T09:00', value)
    : Math.floor(time);
}
