import { DAY, HOUR, MINUTE } from '../base/clock.js';

const two = (value: number): string => String(value).padStart(2, '0');

export function clockTime(time: number): string {
  const date = new Date(time);
  return `${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}`;
}

export function localDay(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

export const dayAndTime = (time: number): string => `${localDay(time)} ${clockTime(time)}`;

/** `2026-12-25 (UTC+01:00)`. */
export function dayLine(time: number): string {
  const east = -Math.round(new Date(time).getTimezoneOffset());
  const offset = `${two(Math.floor(Math.abs(east) / 60))}:${two(Math.abs(east) % 60)}`;
  return `${localDay(time)} (UTC${east < 0 ? '-' : '+'}${offset})`;
}

/** `12 minutes`, in the largest unit that gives at least two. */
export function duration(ms: number): string {
  const units = [
    ['day', DAY],
    ['hour', HOUR],
    ['minute', MINUTE],
  ] as const;
  const [unit, size] = units.find(([, length]) => ms >= 2 * length) ?? ['second', 1000];
  const count = Math.max(0, Math.floor(ms / size));
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}
