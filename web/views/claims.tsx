import type { RoomState } from '../../src/http/types/room.js';
import { steering } from '../data/steering.js';
import { ago, someNames, visible } from '../text/format.js';
import { ActionButton } from './action.js';
import { Panel } from './panel.js';

export function Claims({ state: { key, claims } }: { state: RoomState }) {
  return (
    <Panel
      title="Claims"
      items={claims}
      none="Nothing is claimed."
      atFirst={8}
      words={({ label, holder, reason }) => [label, holder, reason]}
    >
      {({ pattern, label, holder, reason, since, line }) => (
        <li key={`${holder} ${pattern}`} class="row">
          <div>
            <code>{visible(label)}</code>
            <p class="facts">
              {holder} · {ago(since)}
              {reason && ` · ${visible(reason)}`}
            </p>
            {line.length > 0 && <p class="cause">In line: {someNames(line)}</p>}
          </div>
          <ActionButton
            label={`Free ${label}`}
            question={`Take it from ${holder}?`}
            act={() => steering.release(key, pattern, holder)}
          >
            Free
          </ActionButton>
        </li>
      )}
    </Panel>
  );
}
