import { type ParsedScript, parse } from 'unbash';

/** Linux starts no shell with a longer command. */
const LONGEST_COMMAND = 128 * 1024;
const MOST_OPEN_BRACKETS = 100;
/** Of substitutions and here-documents, whose nesting a quoted bracket can hide from the count. */
const MOST_OPENINGS = 1000;
const MOST_TRIES = 3;

/** The parser reads the rest of the text again at each level, so deep nesting is turned away before it starts. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[(){}]/g)) {
    depth = bracket === '(' || bracket === '{' ? depth + 1 : Math.max(0, depth - 1);
    if (depth > MOST_OPEN_BRACKETS) return true;
  }
  return (text.match(/\$[({]|<</g)?.length ?? 0) > MOST_OPENINGS;
}

const isUnreadable = (text: string): boolean => text.length > LONGEST_COMMAND || text.includes('\0') || isTooDeep(text);

function parseBash(text: string): ParsedScript | undefined {
  const script = parse(text);
  return script.errors?.length ? undefined : script;
}

/** Nothing if it is not valid or is too big. With `windows`, a backslash inside a path separates folders. */
export function parseScript(text: string, windows = false): ParsedScript | undefined {
  if (isUnreadable(text)) return undefined;
  const slashed = windows ? text.replace(/(?<=[\w.:])\\(?=[\w.*])/g, '/') : text;
  // Plain commands of PowerShell are bash too, but for the `&` that may come before a program.
  return parseBash(slashed) ?? parseBash(slashed.replace(/(^|[;\n]) ?& /g, '$1'));
}

/** Of a text that is not valid, the lines that bash runs before it comes to the error. */
export function linesBeforeError(text: string): ParsedScript | undefined {
  if (isUnreadable(text)) return undefined;
  const { errors = [], commands } = parse(text);
  const error = Math.min(...errors.map(({ pos }) => pos));
  const ends = commands.map(({ end }) => text.indexOf('\n', end)).filter((end) => end >= 0 && end < error);
  for (const end of ends.reverse().slice(0, MOST_TRIES)) {
    const script = parseBash(text.slice(0, end));
    if (script) return script;
  }
  return undefined;
}
