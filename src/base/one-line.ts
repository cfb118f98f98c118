// A prompt, an answer or a command of any size, as one short line that is safe to keep and to show.
import { head, shortened } from './text.js';

/** More than this is never shown, so more is never searched. */
const MOST_READ = 4000;
const MASK = '[masked]';

const NAMED_SECRET =
  /((?:pass(?:word|wd)?|secret|token|api[_-]?key)\w{0,20}["']?[ ]?[=:][ ]?["']?|\bBearer |:\/\/[^\s:/@]{1,100}:)[^\s"'@]{6,}/gi;

/** Long, and mixed in a way that words, paths and names in code are not. */
function looksLikeKey(word: string): boolean {
  const isMixed = (part: string): boolean => (part.match(/\d+/g)?.length ?? 0) >= 2 && /[a-z]/i.test(part);
  const changesOfCase = word.match(/[a-z][A-Z]/g)?.length ?? 0;
  return (
    word.split(/[/_-]/).some((part) => part.length >= 16 && isMixed(part)) ||
    /^(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|amt|npm|hf)[-_]|^(AKIA|ASIA|AIza|eyJ)/.test(word) ||
    (word.length >= 32 && /\d/.test(word) && changesOfCase >= 4 && !/\/[a-z]{3,}\//.test(word)) ||
    (word.length >= 32 && !word.includes('/') && /\d{6}/.test(word))
  );
}

function maskKeys(text: string): string {
  return text
    .replace(NAMED_SECRET, `$1${MASK}`)
    .replace(/[\w+/=-]{20,}/g, (word) => (looksLikeKey(word) ? MASK : word));
}

/** At most `length` characters, with no line break and nothing that cannot be seen. Null if nothing is left. */
export function oneLine(text: string, length: number): string | null {
  // The zero-width joiners stay, since emoji and some scripts need them.
  const plain = head(text.trimStart(), MOST_READ)
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/(?![\u200c\u200d])\p{Cf}/gu, '');
  const line = maskKeys(plain).trim();
  return shortened(line, length) || null;
}

export function firstLine(text: string): string {
  return /.*/.exec(head(text.trimStart(), MOST_READ))?.[0] ?? '';
}
