// One file's diff. Its lines are one stop for Tab, and the arrow keys move among them.
import { type ComponentChildren, Fragment } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { DiffLine, FileDiff } from '../../src/core/views/review-types.js';
import { loadHighlighter } from '../text/code-block.js';
import { counted, visible } from '../text/format.js';
import type { Stroke } from '../text/painting.js';

const SIGNS = { added: '+', removed: '−', same: ' ' };
const FILE_NOTES = {
  new: 'A new file.',
  deleted: 'The file is deleted.',
  mode: "The file's mode has changed.",
  endings: 'Only its line endings have changed.',
};
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export interface Commenting {
  /** The line that is being commented on, as it was when the form opened. */
  line: DiffLine | undefined;
  /** Is given the line as it is now. */
  form(line: DiffLine): ComponentChildren;
  start(line: DiffLine, button: HTMLElement): void;
}

interface Props {
  path: string;
  diff: FileDiff;
  /** Undefined once it is unfolded. */
  onUnfold: (() => void) | undefined;
  commenting?: Commenting | undefined;
  isNumbered?: boolean;
}

function usePaint(path: string, { hunks }: FileDiff): Stroke[][][] | undefined {
  const [painted, setPainted] = useState<{ hunks: DiffLine[][]; strokes: Stroke[][][] } | undefined>(undefined);
  useEffect(() => {
    if (hunks.length === 0) return;
    // The diff can be read without colours, so a failure to load them is not reported.
    loadHighlighter().then(
      ({ paint }) => setPainted({ hunks, strokes: paint(path, hunks) }),
      () => {},
    );
  }, [path, hunks]);
  return painted?.hunks === hunks ? painted.strokes : undefined;
}

function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget.closest('.diff')?.querySelectorAll<HTMLElement>('button.number') ?? [])];
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
}

function remarkOn({ kind, other }: DiffLine): string | null {
  return other && (kind === 'added' ? `since removed by ${other}` : `by ${other}`);
}

export function Diff({ path, diff, onUnfold, commenting, isNumbered = true }: Props) {
  const { hunks, file, isOpaque, leftOut } = diff;
  const strokes = usePaint(path, diff);
  const lines = hunks.flat();
  const first = lines.find(({ kind }) => kind !== 'same');
  // The file may change under an open form, which then follows its line.
  const alike = lines.filter(({ kind, text }) => kind === commenting?.line?.kind && text === commenting.line.text);
  const distance = ({ number }: DiffLine): number => Math.abs(number - (commenting?.line?.number ?? 0));
  const [anchor] = alike.sort((a, b) => distance(a) - distance(b));
  const isMixed = lines.some(({ kind, isProbable }) => kind !== 'same' && !isProbable);

  const remarkFor = (line: DiffLine | undefined) =>
    line && (remarkOn(line) ?? (isMixed && line.isProbable && 'probable'));

  function row(line: DiffLine, above: DiffLine | undefined, painted: Stroke[] = [{ text: line.text, classes: '' }]) {
    const number = isNumbered && line.isOnDisk ? line.number : '';
    const remark = remarkFor(line);
    return (
      <Fragment>
        <div class={`line ${line.kind} ${remark ? 'remarked' : ''}`}>
          {commenting ? (
            <button
              type="button"
              class="number"
              tabIndex={line === first ? 0 : -1}
              aria-label={
                line.isOnDisk ? `Comment on line ${line.number}` : `Comment on the line removed at ${line.number}`
              }
              title="Comment on this line"
              onKeyDown={moveFocus}
              onClick={({ currentTarget }) => commenting.start(line, currentTarget)}
            >
              {number}
            </button>
          ) : (
            isNumbered && <span class="number">{number}</span>
          )}
          <span class="sign">{SIGNS[line.kind]}</span>
          <code>
            {painted.map(({ text, classes }) => (
              <span class={classes}>{visible(text)}</span>
            ))}
          </code>
          {remark && remark !== remarkFor(above) && <span class="whose">{visible(remark)}</span>}
        </div>
        {line === anchor && commenting?.form(line)}
      </Fragment>
    );
  }

  return (
    <div class="diff">
      {file && (file !== 'new' || lines.length === 0) && <p class="diff-note">{FILE_NOTES[file]}</p>}
      {isOpaque && <p class="diff-note">No lines to show: it is binary or a link, or no copy of it is kept.</p>}
      {!file && !isOpaque && lines.length + leftOut === 0 && <p class="diff-note">No line differs.</p>}
      {hunks.map((hunk, at) => (
        <div class="diff-hunk">{hunk.map((line, index) => row(line, hunk[index - 1], strokes?.[at]?.[index]))}</div>
      ))}
      {!anchor && commenting?.line && commenting.form(commenting.line)}
      {leftOut > 0 && (
        <p class="diff-note">
          {onUnfold
            ? `A large diff of ${counted(leftOut, 'line')} is folded. `
            : `Not shown: ${counted(leftOut, 'more line')}.`}
          {onUnfold && (
            <button type="button" class="link" onClick={onUnfold}>
              Show it
            </button>
          )}
        </p>
      )}
    </div>
  );
}
