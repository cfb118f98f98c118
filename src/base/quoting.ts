const INVISIBLE = /[\p{Cc}\p{Cf}\u2028\u2029]/u;

const asBytes = (character: string): string =>
  character === '\n' ? '\\n' : Buffer.from(character).toString('hex').replace(/../g, '\\x$&');

/** A word that a shell reads back as it is. */
export function shellWord(word: string): string {
  if (/^[\w./+-][\w./+=@:-]*$/.test(word)) return word;
  if (!INVISIBLE.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  // This form keeps the command on one line, with nothing in it that cannot be seen.
  return `$'${word.replace(/['\\]/g, '\\$&').replace(new RegExp(INVISIBLE, 'gu'), asBytes)}'`;
}
