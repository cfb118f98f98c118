// Markdown's own tables split a cell at a bar inside code, and drop the cells that a row has beyond those of the header.
import type { Lexer, Tokens } from 'marked';

const LINES = /^ {0,3}(?=\S)(?:[^\n|]*\|[^\n]*(?:\n|$)){2,}/;
const CELL = /((?:`[^`]*`|\\.|[^|])*)(?:\||$)/gs;

/** A backslash before a bar stays unless spaces surround the two: `a\|b` may be a pattern for grep. */
function cellsOf(line: string): string[] {
  const cells = [...line.trim().replace(/^\|/, '').matchAll(CELL)].slice(0, -1);
  return cells.map(([, cell = '']) => cell.trim().replaceAll(' \\| ', ' | '));
}

function alignment(rule: string): Tokens.TableCell['align'] {
  if (!rule.endsWith(':')) return null;
  return rule.startsWith(':') ? 'center' : 'right';
}

/** The table that `rest` starts with, if any. */
export function readTable(rest: string, lexer: Lexer): Tokens.Table | undefined {
  if (!/^[^\n]*\n[ |:-]+(?:\n|$)/.test(rest)) return undefined;
  const raw = LINES.exec(rest)?.[0].trimEnd();
  if (!raw) return undefined;
  const [header = [], rules = [], ...rows] = raw.split('\n').map(cellsOf);
  const isRuled = rules.length > 0 && rules.length === header.length && rules.every((rule) => /^:?-+:?$/.test(rule));
  if (!isRuled || rows.some((row) => row.length > header.length)) return undefined;
  const align = rules.map(alignment);
  const read = (row: string[]): Tokens.TableCell[] =>
    align.map((side, column) => {
      const text = row[column] ?? '';
      return { text, tokens: lexer.inline(text), header: row === header, align: side };
    });
  return { type: 'table', raw, align, header: read(header), rows: rows.map(read) };
}
