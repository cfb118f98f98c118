const INVISIBLE = /[\p{Cc}\p{Cf}\u2028\u2029]/u;

const asBytes = (character: string): string =>
  character === '\n' ? '\\n' : Buffer.from(character).toString('hex').replace(/../g, '\\x$&');

/** A word that any POSIX shell reads back as it is. */
export function posixWord(word: string): string {
  return /^[\w./+-][\w./+=@:-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The same for a command that is shown. It stays on one line, with nothing in it that cannot be seen. */
export function shellWord(word: string): string {
  if (!INVISIBLE.test(word)) return posixWord(word);
  return `$'${word.replace(/['\\]/g, '\\$&').replace(new RegExp(INVISIBLE, 'gu'), asBytes)}'`;
}
