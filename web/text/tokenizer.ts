import { Tokenizer, type Tokens } from 'marked';

// Chinese and Japanese put no spaces between words, so any of their characters is a word's edge, as an emoji is.
const BEFORE_MARK = /^$|[\s([{"'\p{Pi}\p{So}\p{Cs}–—\u3000-\u9fff\uff00-\uffef]/u;
const AFTER_MARK = /^(?:[.,;:!?)\]}"'\p{Pf}…]*(?:\s|$)|['’-]\p{L}|:\d|[\p{So}–—\u3000-\u9fff\uff00-\uffef])/u;
/** A name such as `__init__`, or two globs that seem to enclose what is between them. */
const CODE_LIKE = /^__\w+__$|^\*[./]|[/\\]\*+$/;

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

function cellCount(line: string): number {
  return line
    .trim()
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/).length;
}

/** Agents write sums, globs and paths without backticks. This refuses the Markdown that would drop characters of those. */
export class CarefulTokenizer extends Tokenizer {
  override emStrong(rest: string, paragraph: string, previous?: string): Tokens.Em | Tokens.Strong | undefined {
    const token = super.emStrong(rest, paragraph, previous);
    return token && enclosesWords(token.raw, rest, paragraph) ? token : undefined;
  }

  override del(rest: string, paragraph: string, previous?: string): Tokens.Del | undefined {
    const token = rest.startsWith('~~') ? super.del(rest, paragraph, previous) : undefined;
    return token && enclosesWords(token.raw, rest, paragraph) ? token : undefined;
  }

  /** Markdown drops the cells that a row has beyond those of the header. */
  override table(rest: string): Tokens.Table | undefined {
    const token = super.table(rest);
    return token?.raw.split('\n').every((line) => cellCount(line) <= token.header.length) ? token : undefined;
  }
}
