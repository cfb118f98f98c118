import { useState } from 'preact/hooks';
import type { Need } from '../../src/core/views/need.js';
import type { ApiDigest, ApiTask, RoomState } from '../../src/http/types/room.js';
import { useLoaded } from '../data/loaded.js';
import { headline, needKey } from '../data/needs.js';
import { NEEDS_LINK } from '../data/route.js';
import { steering } from '../data/steering.js';
import { clock, day, sameDay, span, visible } from '../text/format.js';
import { Panel } from './panel.js';
import { Failure, Paths } from './parts.js';
import { Evidence } from './task.js';

const SPANS = { '1h': 'hour', '4h': '4 hours', '1d': 'day', '7d': 'week' };

function Turn({
  turn: { startedAt, endedAt, outcome, prompt, lastWords, error, files },
}: {
  turn: ApiDigest['turns'][number];
}) {
  return (
    <li class="turn">
      <p class="facts">
        {!sameDay(endedAt, Date.now()) && `${day(endedAt)}, `}
        {clock(endedAt)} · <span class={outcome === 'failed' ? 'stuck' : undefined}>{outcome}</span> after{' '}
        {span(endedAt - startedAt)}
      </p>
      {prompt && <p>{visible(prompt)}</p>}
      {lastWords && <q>{visible(lastWords)}</q>}
      {error && <p class="cause stuck">{visible(error)}</p>}
      <Paths paths={files} />
    </li>
  );
}

/** What `agent-messaging status` gives, for a person who comes back. */
export function Digest({ state, tasks, needs }: { state: RoomState; tasks: ApiTask[]; needs: Need[] }) {
  const [since, setSince] = useState('1d');
  const news = JSON.stringify([state.agents.map((agent) => agent.since), tasks.map(({ version }) => version)]);
  const { value, error } = useLoaded(() => steering.digest(state.key, since), [since, news]);
  const turns = value?.turns.toReversed() ?? [];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="digest" aria-label="Digest" tabIndex={0}>
      <select
        class="field"
        aria-label="How far back"
        value={since}
        onChange={({ currentTarget }) => setSince(currentTarget.value)}
      >
        {Object.entries(SPANS).map(([key, words]) => (
          <option key={key} value={key}>
            The last {words}
          </option>
        ))}
      </select>
      <Failure error={error} />
      <Panel
        title="Waiting for you"
        items={needs}
        none="Nothing in this room needs you."
        atFirst={8}
        words={(need) => [headline(need)]}
      >
        {(need) => (
          <li key={needKey(need)}>
            <a href={NEEDS_LINK}>{visible(headline(need))}</a>
          </li>
        )}
      </Panel>
      {value && (
        <Panel
          title="Tasks done"
          items={value.done.toReversed()}
          none="None in this time."
          atFirst={8}
          words={({ id, title, holder }) => [id, title, holder]}
        >
          {({ id, title, holder, note, evidence }) => (
            <li key={id} class="turn">
              <p>
                <span class="facts">{id}</span> {visible(title)} <span class="facts">{visible(holder ?? '')}</span>
              </p>
              {note && <q>{visible(note)}</q>}
              <Evidence evidence={evidence} />
            </li>
          )}
        </Panel>
      )}
      {[...new Set(turns.map(({ name }) => name))].sort().map((name) => (
        <Panel
          key={name}
          title={`Turns of ${name}`}
          items={turns.filter((turn) => turn.name === name)}
          none=""
          atFirst={5}
          words={({ prompt, lastWords, files }) => [prompt, lastWords, ...files]}
        >
          {(turn) => <Turn key={turn.endedAt} turn={turn} />}
        </Panel>
      ))}
      {value && turns.length === 0 && <p class="none panel">No agent has finished a turn in this time.</p>}
    </section>
  );
}
