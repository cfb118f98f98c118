import { useState } from 'preact/hooks';
import type { ApiAgent, RoomState } from '../../src/http/types/room.js';
import { ago, someNames, span, visible } from '../text/format.js';
import { Panel } from './panel.js';
import { Avatar, Icon, Paths } from './parts.js';

const STUCK = ['blocked', 'failed', 'paused'];

const standingOf = ({ state, condition }: ApiAgent): string =>
  state === 'paused' && condition === 'silent' ? state : (condition ?? state);

function cause({ condition, detail, since }: ApiAgent): string | undefined {
  const lasting = since === null ? '' : ` for ${span(Date.now() - since)}`;
  if (condition === 'blocked') return `At a permission prompt${lasting}${detail ? `: ${detail}` : ''}`;
  if (condition === 'failed') return `Failed${since === null ? '' : ` ${ago(since)}`}${detail ? `: ${detail}` : ''}`;
  if (condition === 'waiting') return `Waiting${lasting} on ${detail}`;
  return condition === 'silent' ? `No sign${lasting}` : undefined;
}

function Agent({ agent, claims }: { agent: ApiAgent; claims: RoomState['claims'] }) {
  const { name, client, branch, directory, status, doing, state, since, files, lastWords } = agent;
  const [whole, setWhole] = useState(false);
  const standing = standingOf(agent);
  const why = cause(agent);
  const behind = claims
    .filter(({ line }) => line.includes(name))
    .map(({ holder, line }) => line[line.indexOf(name) - 1] ?? holder);
  return (
    <li class={`agent ${state} ${whole ? 'whole' : ''}`}>
      <Avatar name={name} />
      <div>
        <p class="spread">
          <strong>{name}</strong>{' '}
          <span class={whole ? 'facts' : 'facts clip'}>
            {visible(client)}{' '}
            {branch && (
              <span class="branch">
                <Icon name="branch" />
                {visible(branch)}
              </span>
            )}
          </span>{' '}
          <span class={`tag ${standing}`}>{standing}</span>
          <button
            type="button"
            class="bare"
            aria-label={`More about ${name}`}
            aria-expanded={whole}
            onClick={() => setWhole(!whole)}
          >
            <Icon name="unfold" />
          </button>
        </p>
        {whole && <p class="facts">In {visible(directory)}</p>}
        {doing && <p>{visible((whole && status) || doing)}</p>}
        {why && <p class={STUCK.includes(standing) ? 'cause stuck' : 'cause'}>{visible(why)}</p>}
        {behind.length > 0 && <p class="cause">In line behind {someNames([...new Set(behind)], 3)}</p>}
        {files.length > 0 && <Paths paths={files} most={3} />}
        {lastWords && state !== 'busy' && <q>{visible(lastWords)}</q>}
        {state === 'away' && since !== null && <p class="facts">Left {ago(since)}</p>}
      </div>
    </li>
  );
}

/** Those that are stuck come first. */
export function Agents({ state: { agents, claims } }: { state: RoomState }) {
  const isStuck = (agent: ApiAgent): number => Number(STUCK.includes(standingOf(agent)));
  const active = agents.filter(({ state }) => state !== 'away').sort((a, b) => isStuck(b) - isStuck(a));
  const away = agents.filter(({ state }) => state === 'away').sort((a, b) => (b.since ?? 0) - (a.since ?? 0));
  const row = (agent: ApiAgent) => <Agent key={agent.name} agent={agent} claims={claims} />;
  const folded = away.length > 0 && (
    <details>
      <summary>{away.length} away</summary>
      <ul>{away.map(row)}</ul>
    </details>
  );
  return (
    <Panel
      title="Agents"
      items={active}
      none="Nobody is here. Start an agent in this project."
      atFirst={8}
      words={(agent) => [agent.name, agent.client, agent.branch, agent.doing, standingOf(agent), ...agent.files]}
      footer={folded}
    >
      {row}
    </Panel>
  );
}
