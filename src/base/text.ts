// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the purpose
const HIDDEN = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** One line, with every character that could break a line, reorder it or steer a terminal written as an escape, and no half character. */
export function visible(text: string): string {
  return text.toWellFormed().replace(HIDDEN, (char) => {
    const hex = char.charCodeAt(0).toString(16);
    return hex.length <= 2 ? `\\x${hex.padStart(2, '0')}` : `\\u${hex}`;
  });
}

/** One line, with nothing in it that cannot be seen. The zero-width joiners stay, since emoji and some scripts need them. */
export function flattened(text: string): string {
  return text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/(?![\u200c\u200d])\p{Cf}/gu, '')
    .trim();
}

/** An agent's words stand in quotes, so that they cannot pass for ours or for the user's. */
export const quoted = (text: string): string => visible(JSON.stringify(text));

/** The start of a text, never ending in half a character. */
export function head(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** At most `length` characters, the last of which says if some are missing. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${head(text, length - 1)}…` : text;
}

export function excerpt(text: string, length: number): string {
  return visible(text.length > length ? `${head(text, length)}…` : text);
}

/** A value as an error message repeats it. */
export function quote(value: unknown): string {
  if (typeof value === 'string') return `"${excerpt(withoutAddresses(value), 80)}"`;
  if (typeof value !== 'object' || value === null) return String(value);
  return Array.isArray(value) ? 'a list' : 'an object';
}

/** A form in which texts that differ only in case or Unicode form are equal. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (!/[\u0080-\uffff]/.test(lower)) return lower;
  // The way through upper case turns ß into ss. Greek final sigma and Turkish dotted İ need a step of their own.
  return lower.toUpperCase().toLowerCase().replaceAll('ς', 'σ').replaceAll('i\u0307', 'i').normalize('NFC');
}

export function figure(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** A list of names that stays short in a crowded room. */
export function someNames(names: string[], most = 20): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** A database's address may hold a password, and ends up in a message when it is typed in the wrong place. */
export function withoutAddresses(text: string): string {
  return text.replace(/(postgres(?:ql)?:\/\/)[^\s'"]+/g, '$1…');
}

/** JSON.stringify writes half a character as an escape, which strict parsers refuse. */
export function wellFormedJson(json: string): string {
  return json.replace(/\\(?:\\|ud[89a-f]\w\w)/g, (found) => (found.length === 2 ? found : '\ufffd'));
}
