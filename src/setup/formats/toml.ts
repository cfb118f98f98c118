// smol-toml cannot keep comments, so it only reads. Edits replace whole statements.

import { parse, TomlError } from 'smol-toml';
import { attempt } from '../../base/errors.js';
import { isRecord } from '../../base/files.js';
import { type Format, lineEnding, type Path, valueAt, withValue } from './document.js';

const KEY_PART = String.raw`[ \t]*(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')[ \t]*`;
const KEY = new RegExp(String.raw`^[ \t]*(\[{0,2})(${KEY_PART}(?:\.${KEY_PART})*)`);
/** Brackets and line ends, and the strings and comments in which they mean nothing. */
const TOKEN = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|#[^\n]*|[[\]{}\n]/gs;

interface Statement {
  kind: 'header' | 'pair' | 'other';
  /** Whole lines, with their ending. */
  text: string;
  table: Path;
  path: Path;
}

const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, index) => path[index] === key);

function read(text: string): unknown {
  try {
    return structuredClone(parse(text, { integersAsBigInt: 'asNeeded' }));
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const problem = cause.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new Error(`it is not valid TOML (line ${cause.line}: ${problem})`, { cause });
  }
}

const isComplete = (statement: string): boolean => attempt(() => read(statement)) !== undefined;

function keysOf(dotted: string): Path {
  const descend = (value: unknown): Path =>
    isRecord(value) ? Object.entries(value).flatMap(([key, inner]) => [key, ...descend(inner)]) : [];
  return descend(read(`${dotted} = 0`));
}

/** Cuts valid TOML at each line end that is outside a value. */
function* statementTexts(text: string): Generator<string> {
  let start = 0;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    else if (token === '\n' && depth === 0) {
      yield text.slice(start, index + 1);
      start = index + 1;
    }
  }
}

function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: Path = [];
  for (const lines of statementTexts(text)) {
    const [, bracket, key] = KEY.exec(lines) ?? [];
    if (key && bracket) table = keysOf(key);
    const kind = !key ? 'other' : bracket ? 'header' : 'pair';
    statements.push({ kind, text: lines, table, path: key && !bracket ? [...table, ...keysOf(key)] : table });
  }
  return statements;
}

function dotted(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key))).join('.');
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (isRecord(value)) return `{ ${pairs(value).join(', ')} }`;
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

function pairs(table: Record<string, unknown>): string[] {
  return Object.entries(table).map(([key, value]) => `${dotted([key])} = ${inline(value)}`);
}

/** Gives a pair a new value, and keeps its key as written and the comment after it. */
function rewrite(pair: Statement, value: unknown): void {
  const key = KEY.exec(pair.text)?.[0];
  const comment = [...pair.text.matchAll(/[ \t]*#|\r?\n$/g)].find(({ index }) => isComplete(pair.text.slice(0, index)));
  pair.text = `${key}= ${inline(value)}${pair.text.slice(comment?.index)}`;
}

/** Changes the pair whose value is, or holds, what is at the path. False if there is none. */
function changePair(statements: Statement[], path: Path, value: unknown): boolean {
  const pair = statements.find((each) => each.kind === 'pair' && startsWith(path, each.path));
  if (!pair || (value === undefined && pair.path.length === path.length)) return false;
  const old = valueAt(read(pair.text), pair.path.slice(pair.table.length));
  rewrite(pair, withValue(old, path.slice(pair.path.length), value));
  return true;
}

function add(statements: Statement[], path: Path, value: unknown, eol: string): void {
  const parent = path.slice(0, -1);
  const sibling = statements.findLast(
    (each) => each.kind !== 'other' && startsWith(each.path, parent) && startsWith(parent, each.table),
  );
  // A server gets a table of its own, as Codex itself writes it. What is deeper goes beside its siblings.
  if (sibling && !(path.length <= 2 && isRecord(value))) {
    sibling.text += `${dotted(path.slice(sibling.table.length))} = ${inline(value)}${eol}`;
  } else if (isRecord(value)) {
    const lines = [...(statements.length > 0 ? [''] : []), `[${dotted(path)}]`, ...pairs(value), ''];
    statements.push({ kind: 'header', text: lines.join(eol), table: path, path });
  } else {
    add(statements, parent, withValue(undefined, path.slice(-1), value), eol);
  }
}

function drop(statements: Statement[], path: Path): void {
  for (const [index, each] of statements.entries()) {
    if (each.kind === 'other' || !startsWith(each.path, path)) continue;
    each.text = '';
    const above = statements[index - 1];
    if (each.kind === 'header' && above && /^\r?\n$/.test(above.text)) above.text = '';
  }
}

/** A file that had no ending on its last line has none afterwards. */
function edit(text: string, path: Path, value: unknown): string {
  const eol = lineEnding(text);
  const open = text !== '' && !text.endsWith('\n');
  const statements = statementsOf(open ? text + eol : text);
  if (!changePair(statements, path, value)) {
    if (value === undefined) drop(statements, path);
    else add(statements, path, value, eol);
  }
  const edited = statements.map((each) => each.text).join('');
  return open ? edited.replace(/\r?\n$/, '') : edited;
}

export const toml: Format = { parse: read, set: edit, remove: (text, path) => edit(text, path, undefined) };
