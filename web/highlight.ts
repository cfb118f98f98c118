// Built as a file of its own, which the page loads when it first shows a diff, or a code block that names a language.
import { common, createLowlight } from 'lowlight';
import type { DiffLine } from '../src/core/views/review-types.js';
import { paintHunk, type Stroke } from './text/painting.js';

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

const strokesOf = (pieces: Piece[], classes = ''): Stroke[] =>
  pieces.flatMap((piece) => {
    if (piece.type !== 'element') return piece.type === 'text' ? { text: piece.value, classes } : [];
    return strokesOf(piece.children, [piece.properties.className].flat().join(' '));
  });

/** By hunk and line. The language is told by the file's name. */
export function paint(path: string, hunks: DiffLine[][]): Stroke[][][] {
  const language = /[^./]*$/.exec(path)?.[0].toLowerCase() ?? '';
  return hunks.map((lines) =>
    paintHunk(lines, (code) => strokesOf(highlight(language, code) ?? [{ type: 'text', value: code }])),
  );
}
