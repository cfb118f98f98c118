// Built as a file of its own, which the page loads when it first shows a code block that names a language.
import { common, createLowlight } from 'lowlight';

// Some grammars are quadratic in the length of a line, and none can be interrupted.
const MOST_CHARACTERS = 20_000;
const MOST_IN_LINE = 1000;

const lowlight = createLowlight(common);
lowlight.registerAlias({ json: ['json5', 'jsonl'], xml: ['vue', 'svelte'] });

export type Piece = ReturnType<typeof lowlight.highlight>['children'][number];

/** A tree of spans and text. Undefined for an unknown language, or for code that is too long. */
export function highlight(language: string, code: string): Piece[] | undefined {
  const tooLong = code.length > MOST_CHARACTERS || code.split('\n').some((line) => line.length > MOST_IN_LINE);
  return tooLong || !lowlight.registered(language) ? undefined : lowlight.highlight(language, code).children;
}
