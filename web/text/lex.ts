import { Lexer, type Token } from 'marked';
import { CarefulTokenizer } from './tokenizer.js';

const MOST_DEPTH = 12;
const MOST_PARTS = 2500;
const MOST_WORK = 1_500_000;
const MOST_MS = 250;

/** One regular expression cannot be interrupted, so the long runs that make one slow are looked for first. */
function workOfRuns(text: string, runs: RegExp): number {
  return (text.match(runs) ?? []).reduce((sum, run) => sum + run.length ** 2, 0);
}

/** The lexer is quadratic in places and recursive, so this one throws when a text asks too much of it. */
class BoundedLexer extends Lexer {
  #depth = 0;
  #parts = 0;
  #work = 0;
  readonly #deadline = performance.now() + MOST_MS;

  #spend(parts: number, work: number): void {
    this.#parts += parts;
    this.#work += work;
    if (
      this.#depth > MOST_DEPTH ||
      this.#parts > MOST_PARTS ||
      this.#work > MOST_WORK ||
      performance.now() > this.#deadline
    )
      throw new RangeError('Too much Markdown');
  }

  #nested<T extends Token[]>(work: number, read: () => T): T {
    this.#depth++;
    this.#spend(0, work);
    const tokens = read();
    this.#depth--;
    this.#spend(tokens.length, 0);
    return tokens;
  }

  override blockTokens<T extends Token[]>(source: string, tokens?: T, clipped?: boolean): T {
    return this.#nested(source.length, () => super.blockTokens(source, tokens, clipped) as T);
  }

  override inline(source: string, tokens?: Token[]): Token[] {
    this.#spend(1, 0);
    return super.inline(source, tokens);
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    // Each mark may start a scan to the end of its paragraph.
    const marks = source.match(/[*_~`[\]<(\\@!&\n]/g)?.length ?? 0;
    const work = source.length * (marks + 1) + workOfRuns(source, /\S{40,}/g);
    if (this.#work + work <= MOST_WORK) return this.#nested(work, () => super.inlineTokens(source, tokens));
    // Only this paragraph goes without Markdown.
    tokens.push({ type: 'unread', raw: source });
    return tokens;
  }
}

/** Undefined for a text that is better shown as written. */
export function lex(text: string): Token[] | undefined {
  if (workOfRuns(text, /\s{40,}/g) > MOST_WORK || /\s{200}/.test(text) || text.split('\n').length > 1500)
    return undefined;
  try {
    return new BoundedLexer({ gfm: true, breaks: true, tokenizer: new CarefulTokenizer() }).lex(text);
  } catch {
    return undefined;
  }
}
