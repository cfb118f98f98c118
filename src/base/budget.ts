import { head } from './text.js';

/** The most that a text may hold. Characters are UTF-16 units, as JavaScript counts them. */
export interface TextLimit {
  bytes?: number;
  characters?: number;
  lines?: number;
}

type Size = Required<TextLimit>;
const UNITS = ['bytes', 'characters', 'lines'] as const;

function sizeBy(amount: (unit: keyof Size) => number): Size {
  return { bytes: amount('bytes'), characters: amount('characters'), lines: amount('lines') };
}

/** The room that is left for text, in every unit at once. Each text is counted with a line break after it. */
export class Budget {
  readonly #left: Size;
  readonly #written: (text: string) => string;

  /** `written` is what happens to a text on its way out, if that changes its size. */
  constructor(limit: TextLimit, written: (text: string) => string = (text) => text) {
    this.#left = sizeBy((unit) => limit[unit] ?? Infinity);
    this.#written = written;
  }

  #with(amount: (unit: keyof Size) => number): Budget {
    return new Budget(sizeBy(amount), this.#written);
  }

  within(limit: TextLimit): Budget {
    return this.#with((unit) => Math.min(this.#left[unit], limit[unit] ?? Infinity));
  }

  less(size: TextLimit): Budget {
    return this.#with((unit) => this.#left[unit] - (size[unit] ?? 0));
  }

  share(fraction: number): Budget {
    return this.#with((unit) => this.#left[unit] * fraction);
  }

  after(lines: string[]): Budget {
    if (lines.length === 0) return this;
    const text = this.#written(lines.join('\n'));
    return this.less({
      bytes: Buffer.byteLength(text) + 1,
      characters: text.length + 1,
      lines: text.split('\n').length,
    });
  }

  holds(size: TextLimit): boolean {
    return UNITS.every((unit) => this.#left[unit] >= (size[unit] ?? 0));
  }

  fits(text: string): boolean {
    return this.after([text]).holds({});
  }

  /** How many of these fit, counting from the first. */
  count(texts: string[]): number {
    let left: Budget = this;
    const over = texts.findIndex((text) => {
      left = left.after([text]);
      return !left.holds({});
    });
    return over < 0 ? texts.length : over;
  }

  /** The longest start of a text that fits once it has been `framed`. It never ends in half a character. */
  startOf(text: string, framed: (start: string) => string = (start) => start): string {
    if (this.fits(framed(text))) return text;
    let [fitting, over] = [0, text.length];
    while (over - fitting > 1) {
      const middle = Math.floor((fitting + over) / 2);
      if (this.fits(framed(head(text, middle)))) fitting = middle;
      else over = middle;
    }
    return head(text, fitting);
  }
}
