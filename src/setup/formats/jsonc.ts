// JSON with comments and trailing commas. jsonc-parser's own edits reformat their neighbours, so they cannot be undone
// byte for byte. Here a removal is the exact inverse of an insertion.
// The path has no extension, because the build leaves every import of a main.js unbundled.

import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser/lib/esm/main';
import type { Leniency } from '../../clients/client-setup.js';
import { type Format, lineEnding, type Path, withValue } from './document.js';

const COMMENT = /\/\/[^\r\n]*|\/\*[\s\S]*?\*\//g;

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);

/** Where the white space and comments that start at an offset end. */
function endOfGap(text: string, offset: number): number {
  const gap = new RegExp(String.raw`(?:\s+|${COMMENT.source})*`, 'y');
  gap.lastIndex = offset;
  gap.exec(text);
  return gap.lastIndex;
}

/** Whether a text has nothing but white space and comments. */
export const isBlank = (text: string): boolean => endOfGap(text, 0) === text.length;

function tree(text: string, { comments, trailingCommas }: Leniency = { comments: true, trailingCommas: true }): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: trailingCommas === true, disallowComments: !comments });
  const [error] = errors;
  if (error) {
    const problem = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    const line = text.slice(0, error.offset).split('\n').length;
    throw new Error(`it is not valid JSON (line ${line}: ${problem.toLowerCase()})`);
  }
  if (root?.type !== 'object') throw new Error('it holds no JSON object');
  return root;
}

/** Of two equal keys the last one counts, as it does for the clients. */
function nodeAt(text: string, path: Path): Node | undefined {
  return path.reduce<Node | undefined>(
    (node, key) =>
      typeof key === 'number'
        ? node?.children?.[key]
        : node?.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1],
    tree(text),
  );
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function indentStep(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentStep(text)).replaceAll('\n', lineEnding(text) + indent);
}

/** The position of the comma that follows a member, if one does. */
function commaAfter(text: string, member: Node): number | undefined {
  const next = endOfGap(text, endOf(member));
  return text[next] === ',' ? next : undefined;
}

function isOneLine(text: string, node: Node): boolean {
  return !text.slice(node.offset, endOf(node)).includes('\n');
}

function append(text: string, parent: Node, key: string | number, value: unknown): string {
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = parent.children?.at(-1);
  const label = typeof key === 'string' ? `${JSON.stringify(key)}: ` : '';
  const outer = indentAt(text, parent.offset);
  const indent = last && indentAt(text, last.offset) !== outer ? indentAt(text, last.offset) : outer + indentStep(text);
  const member =
    last && isOneLine(text, parent)
      ? ` ${label}${JSON.stringify(value)}`
      : lineEnding(text) + indent + label + render(text, value, indent);
  if (at === parent.offset + 1) return splice(text, at, close, member + lineEnding(text) + outer);
  if (!last) return splice(text, at, at, member);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ',');
}

function set(text: string, path: Path, value: unknown): string {
  const node = nodeAt(text, path);
  if (node) {
    const inline = node.parent && isOneLine(text, node.parent);
    const written = inline ? JSON.stringify(value) : render(text, value, indentAt(text, node.offset));
    return splice(text, node.offset, endOf(node), written);
  }
  const [above, key] = [path.slice(0, -1), path.at(-1) ?? ''];
  const parent = nodeAt(text, above);
  return parent ? append(text, parent, key, value) : set(text, above, withValue(undefined, [key], value));
}

function remove(text: string, path: Path): string {
  const node = nodeAt(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  if (!member) return text;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member);
  const rest = (comma === undefined ? text : splice(text, comma, comma + 1)).slice(endOf(member));
  const before = text.slice(0, member.offset);
  // What follows on the member's line must not end up inside a comment on the line above.
  const gap = before.slice(previous ? endOf(previous) : member.parent?.offset);
  const comment = [...gap.matchAll(COMMENT)].at(-1);
  const keepsBreak = comment?.[0].startsWith('//') && gap.slice(comment.index + comment[0].length).trim() === '';
  const cut = (keepsBreak && !/^[ \t]*\r?\n/.test(rest) ? before : before.trimEnd()) + rest;
  const dangling = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return dangling === undefined ? cut : splice(cut, dangling, dangling + 1);
}

export const json: Format = {
  // The copy has ordinary prototypes, which comparisons need.
  parse: (text) => structuredClone(getNodeValue(tree(text))),
  set,
  remove,
};

/** What is between the brackets of an object or list that has no members: white space and comments. */
export function emptyInside(text: string, path: Path): string | undefined {
  const node = nodeAt(text, path);
  return node?.children?.length === 0 ? text.slice(node.offset + 1, endOf(node) - 1) : undefined;
}

export function withInside(text: string, path: Path, inside: string): string {
  const node = nodeAt(text, path);
  return node ? splice(text, node.offset + 1, endOf(node) - 1, inside) : text;
}

/** Throws if a client would not read a text that we can. */
export function checkReadable(text: string, leniency: Leniency): void {
  const kinds: [string, Leniency][] = [
    ['a comment', { ...leniency, trailingCommas: true }],
    ['a trailing comma', leniency],
  ];
  for (const [what, allowed] of kinds) {
    try {
      tree(text, allowed);
    } catch (cause) {
      const line = /line \d+/.exec(String(cause))?.[0];
      throw new Error(`it has ${what} near ${line}, which this client does not read`, { cause });
    }
  }
}
