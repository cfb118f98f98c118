export type Shell = 'sh' | 'powershell';

/** The one in which clients run a hook's command on this system. */
export const HOOK_SHELL: Shell = process.platform === 'win32' ? 'powershell' : 'sh';

const QUOTES: Record<Shell, (word: string) => string> = {
  // Some clients fill in $NAME before any shell sees the quotes, so the quotes are closed after such a dollar sign.
  sh: (word) => `'${word.replaceAll("'", "'\\''").replace(/\$(?=[\w{])/g, () => "$''")}'`,
  // PowerShell takes typographic quotes for plain ones.
  powershell: (word) => `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`,
};

const PLAIN: Record<Shell, RegExp> = { sh: /^[\w/.:@+=,-]+$/, powershell: /^(--?[a-z]+|\w[\w-]*)$/ };

export function shellCommand(words: string[], shell = HOOK_SHELL): string {
  const line = words.map((word) => (PLAIN[shell].test(word) ? word : QUOTES[shell](word))).join(' ');
  return shell === 'powershell' && line.startsWith("'") ? `& ${line}` : line;
}

/** The words of a simple command, without their quotes. */
export function shellWords(command: string): string[] {
  if (command.startsWith('& '))
    return [...command.slice(2).matchAll(/'((?:[^']|'')*)'|\S+/g)].map(
      ([word, quoted]) => quoted?.replace(/(['\u2018-\u201b])\1/g, '$1') ?? word,
    );
  const words = command.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/gs) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, '$1$2$3'));
}
