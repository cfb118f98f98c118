const CLOCK = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit' });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });

function format(style: Intl.DateTimeFormat, time: number): string {
  return Number.isNaN(new Date(time).getTime()) ? 'Unknown time' : style.format(time);
}

export function clock(time: number): string {
  return format(CLOCK, time);
}

export function sameDay(one: number, other: number): boolean {
  return new Date(one).toDateString() === new Date(other).toDateString();
}

export function day(time: number): string {
  const now = new Date();
  if (sameDay(time, now.getTime())) return 'Today';
  return sameDay(time, now.setDate(now.getDate() - 1)) ? 'Yesterday' : format(DATE, time);
}

export function span(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'under a minute';
  if (minutes < 60) return `${minutes} min`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} d`;
}

export function ago(time: number): string {
  return Date.now() - time < 60_000 ? 'just now' : `${span(Date.now() - time)} ago`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function someNames(names: string[], most = 5): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** Whether the texts have every word of a filter. */
export function matches(filter: string, ...texts: (string | null)[]): boolean {
  const all = texts.join(' ').toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

/** Writes as escapes the characters that would reorder a text. */
export function visible(text: string): string {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
}

export function firstLine(text: string): string {
  return excerpt(text.split('\n').find((line) => line.trim() && !line.startsWith('```')) ?? text);
}

/** One short line, from near `at`. */
export function excerpt(text: string, at = 0): string {
  const start = at > 80 ? at - 40 : 0;
  const part = text.slice(start, start + 200).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${start > 0 ? '…' : ''}${visible(part).replace(/\s+/g, ' ')}${text.length > start + 200 ? '…' : ''}`;
}
