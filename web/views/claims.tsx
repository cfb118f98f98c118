import type { RoomState } from '../../src/http/api-types.js';
import { useAction } from '../data/action.js';
import { api } from '../data/api.js';
import { namesOf } from '../data/needs.js';
import { ago, visible } from '../text/format.js';
import { Panel } from './panel.js';
import { Failure } from './parts.js';

function Claim({
  room,
  claim: { pattern, label, holder, reason, since },
}: {
  room: number;
  claim: RoomState['claims'][number];
}) {
  const { busy, error, run } = useAction();
  async function free(button: HTMLElement): Promise<void> {
    // The button is about to go, and the keyboard should keep its place.
    button.closest('section')?.focus({ preventScroll: true });
    await api.release(room, pattern);
  }
  return (
    <li>
      <div class="spread">
        <div>
          <code>{visible(label)}</code>
          <p class="facts">
            {holder} · {ago(since)}
            {reason && ` · ${visible(reason)}`}
          </p>
        </div>
        <button
          type="button"
          class="button small"
          aria-label={`Free ${label}`}
          aria-busy={busy}
          onClick={({ currentTarget }) => run(() => free(currentTarget))}
        >
          Free
        </button>
      </div>
      <Failure error={error} />
    </li>
  );
}

export function Claims({ room, claims }: { room: number; claims: RoomState['claims'] }) {
  return (
    <Panel title="Claims" items={claims} none="Nothing is claimed.">
      {(claim) => <Claim key={claim.pattern} room={room} claim={claim} />}
    </Panel>
  );
}

export function Overlaps({ overlaps }: Pick<RoomState, 'overlaps'>) {
  const sorted = overlaps.toSorted((one, other) => Number(other.conflict) - Number(one.conflict));
  return (
    <Panel title="Overlaps" items={sorted} none="No file is changed in two worktrees.">
      {({ path, conflict, ...between }) => (
        <li key={`${between.agents} ${path}`} class="spread">
          <div>
            <code>{visible(path)}</code>
            <p class="facts">{namesOf(between)}</p>
          </div>
          <span class={conflict ? 'tag conflict' : 'tag'}>{conflict ? 'conflict' : 'both changed'}</span>
        </li>
      )}
    </Panel>
  );
}
