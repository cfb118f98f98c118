// In a pattern, a backslash makes the next character plain.
import type { Disk } from './disk.js';
import { isKnown, UNKNOWN } from './unknown.js';

const TOKEN = /\\.|\[[!^]?\]?[^\]]{0,100}\]|./gsu;
const LONGEST_PATTERN = 1024;

export const asPattern = (text: string): string => text.replace(/[\\*?[\]~]/g, '\\$&');
export const asText = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');
const isGlob = (pattern: string): boolean => /[*?[]/.test(pattern.replace(/\\./gs, ''));

function fits(token: string, character: string): boolean {
  if (token === '?') return true;
  if (token.length < 3 || !token.startsWith('[')) return asText(token) === character;
  const negated = /^\[[!^]/.test(token);
  const ranges = [...asText(token.slice(negated ? 2 : 1, -1)).matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, from = '', to = from]) => from <= character && character <= to) !== negated;
}

/** Not a regular expression, which would take minutes over a pattern with many stars. */
export function matcher(pattern: string): (name: string) => boolean {
  const tokens = pattern.match(TOKEN) ?? [];
  return (name) => {
    const characters = [...name];
    let [token, at, star, resume] = [0, 0, -1, 0];
    while (at < characters.length) {
      const current = tokens[token];
      if (current === '*') [star, resume] = [token++, at];
      else if (current !== undefined && fits(current, characters[at] ?? '')) [token, at] = [token + 1, at + 1];
      else if (star >= 0) [token, at] = [star + 1, ++resume];
      else return false;
    }
    return tokens.slice(token).every((rest) => rest === '*');
  };
}

/** As zsh reads two stars, and bash with `globstar`. Each ends in a slash, as `start` does unless it is empty. */
function foldersBelow(start: string, cwd: string, disk: Disk): string[] {
  return [...disk.walk(disk.locate(cwd, `${start}.`))]
    .filter(({ names, kind }) => kind === 'folder' && !names.some((name) => name.startsWith('.')))
    .map(({ names }) => start + names.map((name) => `${name}/`).join(''));
}

/** The names that bash would give for a pattern: the pattern's own text if nothing matches. */
export function expandGlob(pattern: string, cwd: string, disk: Disk): string[] {
  if (!isGlob(pattern) || !isKnown(pattern)) return [asText(pattern)];
  if (pattern.length > LONGEST_PATTERN || pattern.includes('[[:') || !isKnown(cwd)) return [UNKNOWN];
  let found = [''];
  const segments = pattern.split('/');
  for (const [place, segment] of segments.entries()) {
    const matches = matcher(segment);
    const namesIn = (folder: string): string[] =>
      disk
        .list(disk.locate(cwd, `${folder}.`))
        .filter((name) => (!name.startsWith('.') || segment.startsWith('.')) && matches(name));
    found = found.flatMap((start) => {
      const last = place === segments.length - 1;
      if (segment === '**' && !last) return foldersBelow(start, cwd, disk);
      const names = isGlob(segment) ? namesIn(start) : [asText(segment)];
      return names.map((name) => start + name + (last ? '' : '/'));
    });
  }
  found = found.filter((path) => {
    const kind = disk.kind(disk.locate(cwd, path));
    return path.endsWith('/') ? kind === 'folder' : kind !== undefined;
  });
  return found.length > 0 ? found : [asText(pattern)];
}
