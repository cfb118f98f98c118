// An author's files. A diff is fetched only while its file is open, so a long list costs no more than a short one.
import { useRef, useState } from 'preact/hooks';
import type { DiffLine, ReviewedFile, TimeSpan } from '../../src/core/views/review-types.js';
import { useLoaded } from '../data/loaded.js';
import { review, type Whose } from '../data/review.js';
import { counted, visible } from '../text/format.js';
import { Diff } from './diff.js';
import { LineComment } from './line-comment.js';
import { Failure, Icon } from './parts.js';

const OPEN_AT_FIRST = 5;
const LISTED_AT_FIRST = 20;
const LISTED_NEXT = 200;

interface Scope {
  whose: Whose;
  turn?: TimeSpan | undefined;
  takesComments?: boolean;
  onUndo?: ((file: ReviewedFile) => void) | undefined;
}

export function Tally({ files }: { files: ReviewedFile[] }) {
  const sum = (key: 'added' | 'removed') => files.reduce((all, file) => all + file[key], 0).toLocaleString('en');
  return (
    <span class="tally">
      <span>+{sum('added')}</span> <span>−{sum('removed')}</span>
    </span>
  );
}

function FileBody({ whose, turn, takesComments, file: { path, version } }: Scope & { file: ReviewedFile }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const { value, error } = useLoaded(() => review.diff(whose, path, turn, isUnfolded), [version, isUnfolded]);
  const [line, setLine] = useState<DiffLine | undefined>(undefined);
  const [outcome, setOutcome] = useState('');
  const opener = useRef<HTMLElement | undefined>(undefined);

  function start(chosen: DiffLine, button: HTMLElement): void {
    opener.current = button;
    setLine(chosen);
  }

  function close(said = ''): void {
    setLine(undefined);
    setOutcome(said);
    opener.current?.focus();
  }

  const form = (now: DiffLine) => <LineComment whose={whose} path={path} line={now} onClose={close} />;
  return (
    <>
      <Failure error={error} />
      {!value && !error && <p class="diff-note">Reading…</p>}
      {value && (
        <Diff
          path={path}
          diff={value}
          onUnfold={isUnfolded ? undefined : () => setUnfolded(true)}
          commenting={takesComments ? { line, form, start } : undefined}
        />
      )}
      <p class="diff-outcome" role="status">
        {visible(outcome)}
      </p>
    </>
  );
}

function ChangedFile({ startsOpen, ...props }: Scope & { file: ReviewedFile; startsOpen: boolean }) {
  const { file, onUndo } = props;
  const [isOpen, setOpen] = useState(startsOpen);
  const path = visible(file.path);
  const name = path.lastIndexOf('/') + 1;
  const beside = file.others.filter((other) => !file.buildsOn.includes(other));
  return (
    <li class="changed-file">
      <div class="file-head">
        <button type="button" class="file-name" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name="unfold" />
          <code>
            {path.slice(0, name)}
            <strong>{path.slice(name)}</strong>
          </code>
        </button>
        {!file.sure && (
          <span
            class="tag doubt"
            title="No call named this file, so its author is inferred from the time of the change"
          >
            probable
          </span>
        )}
        {file.buildsOn.length > 0 && <span class="tag tie">builds on {visible(file.buildsOn.join(', '))}</span>}
        {beside.length > 0 && <span class="tag tie">also changed by {visible(beside.join(', '))}</span>}
        <Tally files={[file]} />
        {onUndo && (
          <button
            type="button"
            class="button small"
            aria-label={`Undo ${path}`}
            aria-haspopup="dialog"
            onClick={() => onUndo(file)}
          >
            Undo
          </button>
        )}
      </div>
      {isOpen && <FileBody {...props} />}
    </li>
  );
}

export function ChangedFiles({ files, ...scope }: Scope & { files: ReviewedFile[] }) {
  const [most, setMost] = useState(LISTED_AT_FIRST);
  return (
    <ul class="changed-files">
      {files.slice(0, most).map((file, at) => (
        <ChangedFile key={file.path} {...scope} file={file} startsOpen={at < OPEN_AT_FIRST} />
      ))}
      {files.length > most && (
        <li>
          <button type="button" class="button small" onClick={() => setMost(most + LISTED_NEXT)}>
            Show more of the other {counted(files.length - most, 'file')}
          </button>
        </li>
      )}
    </ul>
  );
}
