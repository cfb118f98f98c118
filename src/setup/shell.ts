const WINDOWS = process.platform === 'win32';

function quoteWord(word: string): string {
  if (/^[\w/.:@+=,-]+$/.test(word)) return word;
  if (WINDOWS) return `"${word}"`;
  // Gemini CLI fills in $NAME before any shell sees the quotes, so the quotes are closed after each dollar sign.
  return `'${word.replaceAll("'", "'\\''").replaceAll('$', () => "$''")}'`;
}

export function shellCommand(words: string[]): string {
  return words.map(quoteWord).join(' ');
}

/** The words of a simple command, without their quotes. */
export function shellWords(command: string): string[] {
  const words = command.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/gs) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, '$1$2$3'));
}
