// What the page says when it cannot reach the rooms.
import type { Connection } from '../data/live.js';
import { Blank } from './parts.js';

export function Locked() {
  return (
    <main class="page">
      <h1 class="unseen">agent-messaging</h1>
      <Blank title="This page needs its secret">
        <p>Open the full address that this command printed. It holds the secret.</p>
        <pre>agent-messaging serve</pre>
      </Blank>
    </main>
  );
}

export function ConnectionBanner({ connection }: { connection: Connection }) {
  return (
    <div role="status">
      {connection === 'lost' && <p class="banner">Connection lost. Reconnecting… The page will catch up by itself.</p>}
    </div>
  );
}
