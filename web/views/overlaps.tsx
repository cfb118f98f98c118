import { useState } from 'preact/hooks';
import type { OverlapSides } from '../../src/core/views/need.js';
import type { RoomState } from '../../src/http/types/room.js';
import { useModal } from '../data/focus.js';
import { useLoaded } from '../data/loaded.js';
import { namesOf } from '../data/needs.js';
import { steering } from '../data/steering.js';
import { visible } from '../text/format.js';
import { Panel } from './panel.js';
import { Failure, Icon } from './parts.js';

const MARKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

interface Conflict {
  room: number;
  between: OverlapSides;
  path: string;
}

function Changes({ room, between, path, onClose }: Conflict & { onClose(): void }) {
  const dialog = useModal();
  const { value, error } = useLoaded(() => steering.conflict(room, between.agents, path), [room, path]);
  return (
    <dialog class="changes" ref={dialog} aria-label={`Changes to ${path}`} onClose={onClose}>
      <div class="spread">
        <h2>{visible(path)}</h2>
        <button type="button" class="icon-button" aria-label="Close" onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </div>
      <Failure error={error} />
      {!value && !error && <p class="none">Asking git…</p>}
      <div class="sides">
        {value?.sides.map(({ name, text, truncated }) => (
          <section key={name} aria-label={`Change by ${name}`}>
            <h3 class="label">{visible(name)}</h3>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
            <pre tabIndex={0}>
              {visible(text.slice(Math.max(0, text.search(/^@@/m))).trimEnd())
                .split('\n')
                .map((line) => (
                  <span class={MARKS[line[0] ?? '']}>{`${line}\n`}</span>
                ))}
            </pre>
            {truncated && <p class="none">The rest is left out.</p>}
          </section>
        ))}
      </div>
    </dialog>
  );
}

/** A file in conflict, which opens to the two sides' changes. */
export function ConflictLink(conflict: Conflict) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="link" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <code>{visible(conflict.path)}</code>
      </button>
      {open && <Changes {...conflict} onClose={() => setOpen(false)} />}
    </>
  );
}

export function Overlaps({ state: { key, overlaps } }: { state: RoomState }) {
  const sorted = overlaps.toSorted((one, other) => Number(other.conflict) - Number(one.conflict));
  return (
    <Panel
      title="Overlaps"
      items={sorted}
      none="No file is changed in two worktrees."
      atFirst={8}
      words={({ path, agents }) => [path, ...agents]}
    >
      {({ path, conflict, ...between }) => (
        <li key={`${between.agents} ${path}`} class="row">
          <div>
            {conflict ? <ConflictLink room={key} between={between} path={path} /> : <code>{visible(path)}</code>}
            <p class="facts">{visible(namesOf(between))}</p>
          </div>
          <span class={conflict ? 'tag conflict' : 'tag'}>{conflict ? 'conflict' : 'both changed'}</span>
        </li>
      )}
    </Panel>
  );
}
