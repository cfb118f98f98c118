import { posixWord } from '../base/quoting.js';
import type { HookCommand } from '../clients/client-setup.js';

type Shell = HookCommand['shell'];

/** The one in which clients run a hook's command on this system. */
export const HOOK_SHELL: Shell = process.platform === 'win32' ? 'powershell' : 'sh';

/** Some clients fill in $NAME before any shell sees the quotes, so the quotes are closed after such a dollar sign. */
const AFTER_DOLLAR = /(?<=\$)(?=[\w{])/;

const QUOTES: Record<Shell, (word: string) => string> = {
  sh: (word) => posixWord(word).split(AFTER_DOLLAR).join("''"),
  powershell(word) {
    if (/^(--?[a-z]+|\w[\w-]*)$/.test(word)) return word;
    // PowerShell takes typographic quotes for plain ones.
    const parts = word.split(AFTER_DOLLAR).map((part) => `'${part.replace(/['\u2018-\u201b]/g, '$&$&')}'`);
    return parts.length > 1 ? `(${parts.join('+')})` : parts.join('');
  },
};

export function shellCommand(words: string[], shell = HOOK_SHELL): string {
  const line = words.map(QUOTES[shell]).join(' ');
  return shell === 'powershell' && line.includes("'") ? `& ${line}` : line;
}

/** The words of a simple command, without their quotes. */
export function shellWords(command: string): string[] {
  if (command.startsWith('& '))
    return (command.slice(2).match(/(?:'[^']*'|[^\s'])+/g) ?? []).map(
      (word) =>
        word
          .match(/'(?:[^']|'')*'/g)
          ?.map((part) => part.slice(1, -1).replace(/(['\u2018-\u201b])\1/g, '$1'))
          .join('') ?? word,
    );
  const words = command.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/gs) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, '$1$2$3'));
}
