// A prompt, an answer or a command of any size, as one short line that is safe to keep and to show.
import { flattened, head, shortened } from './text.js';

/** More than this is never shown, so more is never searched. */
const MOST_READ = 4000;
const MASK = '[masked]';

/** What comes before a secret. In prose a name and a colon prove nothing, so there the value must not be a plain word or number. */
const NAME = '(?:password|passwd|secret|token|api[_-]?key|_key|_pass)';
const VALUE = `"[^"]+"|'[^']+'|[^\\s"']+`;
const SECRETS = [
  new RegExp(`(${NAME}\\w{0,20}(?:=|["'] ?: ?)|--[\\w-]{0,20}${NAME} )(?:${VALUE})`, 'gi'),
  new RegExp(`(${NAME}(?: ?[:=]| is) ?|\\bBearer )(?=\\S*[a-z])(?=\\S*[\\d@#$%&*+])\\S{6,}`, 'gi'),
  /(:\/\/[^\s:/@]{1,100}:)[^\s/]+(?=@)/g,
  /(\bcurl\b.{0,200}? (?:-u|--user) ?[^\s:]{1,100}:|\bmysql\w*\b.{0,200}? -p)\S+/g,
];

/** Long, and mixed in a way that words, paths and names in code are not. */
function looksLikeKey(word: string): boolean {
  const isWordy = (part: string): boolean => (part.match(/[A-Z][a-z]{2,}/g)?.join('').length ?? 0) >= 0.7 * part.length;
  const isMixed = (part: string): boolean =>
    (part.match(/\d+/g)?.length ?? 0) >= 2 && /[a-z]/i.test(part) && !isWordy(part);
  const changesOfCase = word.match(/[a-z][A-Z]/g)?.length ?? 0;
  return (
    word.split(/[/_-]/).some((part) => part.length >= 16 && isMixed(part)) ||
    /^(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|amt|npm|hf)[-_]|^(AKIA|ASIA|AIza|eyJ)/.test(word) ||
    (word.length >= 32 && /\d/.test(word) && changesOfCase >= 4 && !/\/[a-z]{3,}\//.test(word)) ||
    (word.length >= 32 && !word.includes('/') && /\d{6}/.test(word))
  );
}

function maskKeys(text: string): string {
  return SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${MASK}`), text).replace(/[\w+/=-]{20,}/g, (word) =>
    looksLikeKey(word) ? MASK : word,
  );
}

/** At most `length` characters, with no line break and nothing that cannot be seen. Null if nothing is left. */
export function oneLine(text: string, length: number): string | null {
  return shortened(maskKeys(flattened(head(text.trimStart(), MOST_READ))), length) || null;
}

export function firstLine(text: string): string {
  return /.*/.exec(head(text.trimStart(), MOST_READ))?.[0] ?? '';
}
