import type { ApiAgent } from '../../src/http/api-types.js';
import { someNames, visible } from '../text/format.js';
import { Panel } from './panel.js';
import { Avatar, Icon } from './parts.js';

export function Agents({ agents }: { agents: ApiAgent[] }) {
  return (
    <Panel title="Agents" items={agents} none="Nobody is here. Start an agent in this project.">
      {({ name, client, branch, directory, status, state, waitingOn }) => (
        <li key={name} class={`agent ${state}`}>
          <Avatar name={name} />
          <div>
            <p class="spread">
              <strong>{name}</strong>{' '}
              <span class={`tag ${state}`}>
                {state === 'waiting' ? `waiting on ${someNames(waitingOn, 2) || 'the room'}` : state}
              </span>
            </p>
            {status && <p>{visible(status)}</p>}
            <p class="facts" title={directory}>
              {visible(client)}{' '}
              {branch && (
                <span class="branch">
                  <Icon name="branch" />
                  {visible(branch)}
                </span>
              )}
            </p>
          </div>
        </li>
      )}
    </Panel>
  );
}
