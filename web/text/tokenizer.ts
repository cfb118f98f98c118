import { Tokenizer, type Tokens } from 'marked';
import { readTable } from './table.js';

// Chinese and Japanese put no spaces between words, so any of their characters is a word's edge, as an emoji is.
const BEFORE_MARK = /^$|[\s([{"'\p{Pi}\p{So}\p{Cs}–—\u3000-\u9fff\uff00-\uffef]/u;
const AFTER_MARK = /^(?:[.,;:!?)\]}"'\p{Pf}…]*(?:\s|$)|['’-]\p{L}|:\d|[\p{So}–—\u3000-\u9fff\uff00-\uffef])/u;
/** Names such as `__init__` or `_private and name_`, or two globs that seem to enclose what is between them. */
const CODE_LIKE = /^_(?!\p{L}+_$)|^\*+[./]|^\*[_=,-]|[/\\]\*+$|[._-]\*(?<!\p{L}{2}\.\*)$/u;

/** Not `>= 3`, `> 90%` or `>> log`. */
const QUOTED_LINES = /^(?:>(?: (?! *(?:[-+.$]?\d|[=<>]))[^\n]*)?(?:\n|$))+/;
/** One `#` more often starts a comment. */
const HEADING = /^#{2,6} +[^\s\p{Ll}][^\n]*(?<![#\s]) *(?:\n|$)/u;
/** Not a line of a crontab, an indented line of a diff, or a number whose zeros would go. */
const ITEM = /^(?:[-+] |\* (?!(?:.*\s)?\*(?:[\s/]|$))|(?:0|[1-9]\d{0,8})[.)] +)\S/;
const INDENTED_LINES = /^(?:\n[ \t]+(?!```)[^ \t\n][^\n]*)*/;

/** In `count(*) + sum(*)` and `"*" or "*"`, the marks are themselves in brackets or quotes. */
function crossesBrackets(raw: string): boolean {
  let depth = 0;
  for (const [bracket] of raw.matchAll(/[()[\]{}]/g)) {
    depth += '([{'.includes(bracket) ? 1 : -1;
    if (depth < 0) return true;
  }
  return depth > 0 || /^[*_~]+["'][\s,]/.test(raw);
}

/** Whether the marks around `raw` enclose whole words. `rest` is the end of `paragraph`, and starts with `raw`. */
function enclosesWords(raw: string, rest: string, paragraph: string): boolean {
  const before = paragraph.charAt(paragraph.length - rest.length - 1);
  return (
    BEFORE_MARK.test(before) && AFTER_MARK.test(rest.slice(raw.length)) && !CODE_LIKE.test(raw) && !crossesBrackets(raw)
  );
}

/** The start of `rest` that is plainly a list: items, and what is indented under them. */
function listLines(rest: string): string {
  const margin = rest.search(/[^ ]/);
  for (const { 0: line, index } of rest.matchAll(/[^\n]+/g)) {
    const isInside = index > 0 && (line.trim() === '' || line.startsWith('\t') || line.search(/[^ ]/) >= margin + 2);
    if (!isInside && !ITEM.test(line.trimStart())) return rest.slice(0, index);
  }
  return rest;
}

/**
 * Agents write sums, globs, paths and settings without backticks. This refuses the Markdown that would drop characters
 * of those. A block is judged before it is read, because reading one queues its text in the lexer.
 */
export class CarefulTokenizer extends Tokenizer {
  override emStrong(rest: string, paragraph: string, previous?: string): Tokens.Em | Tokens.Strong | undefined {
    const token = super.emStrong(rest, paragraph, previous);
    return token && enclosesWords(token.raw, rest, paragraph) ? token : undefined;
  }

  override del(rest: string, paragraph: string, previous?: string): Tokens.Del | undefined {
    const token = rest.startsWith('~~') ? super.del(rest, paragraph, previous) : undefined;
    return token && enclosesWords(token.raw, rest, paragraph) ? token : undefined;
  }

  override codespan(rest: string): Tokens.Codespan | undefined {
    const token = super.codespan(rest);
    return token?.raw.includes('\n') ? undefined : token;
  }

  /** A title would not be shown, nor would a backslash. */
  override link(rest: string): Tokens.Link | Tokens.Image | undefined {
    const token = super.link(rest);
    return token?.title || token?.raw.includes('\\') ? undefined : token;
  }

  /** After `[0]: x`, every `list[0]` would be a link without its brackets. */
  override def(): undefined {}

  /** A line of `=` or `-` under a text may be part of a conflict or of a command's output. */
  override lheading(): undefined {}

  override heading(rest: string): Tokens.Heading | undefined {
    return HEADING.test(rest) ? super.heading(rest) : undefined;
  }

  override hr(rest: string): Tokens.Hr | undefined {
    return /^---(?:\n|$)/.test(rest) ? super.hr(rest) : undefined;
  }

  /** Compilers underline with tildes. */
  override fences(rest: string): Tokens.Code | undefined {
    return /^ *(?:```|~~~[a-z])/.test(rest) ? super.fences(rest) : undefined;
  }

  /** In an item of a list, `>` compares. */
  override blockquote(rest: string): Tokens.Blockquote | undefined {
    const lines = this.lexer.state.top && QUOTED_LINES.exec(rest)?.[0];
    return lines && /[^>\s]/.test(lines) ? super.blockquote(lines) : undefined;
  }

  override list(rest: string): Tokens.List | undefined {
    return super.list(listLines(rest));
  }

  override table(rest: string): Tokens.Table | undefined {
    return readTable(rest, this.lexer);
  }

  // These three keep the indentation of their lines.

  override code(rest: string): Tokens.Code | undefined {
    const token = super.code(rest);
    return token && { ...token, text: token.raw.trimEnd() };
  }

  override paragraph(rest: string): Tokens.Paragraph | undefined {
    const start = this.rules.block.paragraph.exec(rest)?.[0].replace(/\n$/, '');
    if (!start) return undefined;
    const raw = start + (INDENTED_LINES.exec(rest.slice(start.length))?.[0] ?? '');
    return { type: 'paragraph', raw, text: raw, tokens: this.lexer.inline(raw) };
  }

  override text(rest: string): Tokens.Text | undefined {
    const raw = /^[^\n]+/.exec(rest)?.[0];
    return raw ? { type: 'text', raw, text: raw, tokens: this.lexer.inline(raw) } : undefined;
  }
}
