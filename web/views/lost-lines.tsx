import { useState } from 'preact/hooks';
import type { NeedOf } from '../../src/core/views/need.js';
import { useLoaded } from '../data/loaded.js';
import { review } from '../data/review.js';
import { counted, visible } from '../text/format.js';
import { ActionButton } from './action.js';
import { Diff } from './diff.js';
import { Failure } from './parts.js';

/** For a loss that has a copy on this machine. */
export function LostLines({ need: { room, directory, number, agent, paths } }: { need: NeedOf<'lost'> }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const [isBack, setBack] = useState(false);
  const { value, error } = useLoaded(
    () => review.loss(room, directory, number, isUnfolded),
    [paths.join(), isUnfolded],
  );
  return (
    <>
      <Failure error={error} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section class="lost-lines" aria-label={`Lines of loss ${number}`} tabIndex={0}>
        {value?.files.map(({ path, diff }) => (
          <div class="changed-file">
            <p class="file-head">
              <code>{visible(path)}</code>
            </p>
            <Diff
              path={path}
              diff={diff}
              isNumbered={false}
              onUnfold={isUnfolded ? undefined : () => setUnfolded(true)}
            />
          </div>
        ))}
        {value && value.more > 0 && <p class="facts">And {counted(value.more, 'more file')}</p>}
      </section>
      <div class="actions">
        <ActionButton
          label={`Restore ${agent}'s lost work`}
          act={() => review.restore(room, directory, number).then(() => setBack(true))}
        >
          Restore
        </ActionButton>
        <p role="status">{isBack && 'The work is back.'}</p>
      </div>
    </>
  );
}
