// What the page says when it cannot reach the rooms.
import { useLayoutEffect } from 'preact/hooks';
import { keepLink, wasRefused } from '../data/access.js';
import type { Connection } from '../data/live.js';
import { FailedSends } from './failed-sends.js';
import { Blank } from './parts.js';

export function Locked() {
  useLayoutEffect(() => {
    keepLink();
    addEventListener('hashchange', keepLink);
    return () => removeEventListener('hashchange', keepLink);
  }, []);
  return (
    <main class="page">
      <h1 class="unseen">agent-messaging</h1>
      <Blank title={wasRefused() ? 'The secret in that address is wrong' : 'This page needs its secret'}>
        {wasRefused() && <p>The address may be cut short, out of date, or for another store.</p>}
        <p>Open the full address that this command printed. It holds the secret.</p>
        <pre>agent-messaging serve</pre>
        {location.hash.startsWith('#/') && <p>You will then be taken to the link that you opened.</p>}
      </Blank>
    </main>
  );
}

export function ConnectionBanner({ connection }: { connection: Connection }) {
  return (
    <>
      <div role="status">
        {connection === 'lost' && (
          <p class="banner">
            Connection lost, so this page may be out of date. Reconnecting to {location.host}… If{' '}
            <code>agent-messaging serve</code> has stopped, start it. If it now runs on another port, open the address
            that it printed.
          </p>
        )}
      </div>
      <FailedSends />
    </>
  );
}
