import { useLayoutEffect } from 'preact/hooks';
import { useLive } from '../data/live.js';
import { useAnnouncements } from '../data/needs.js';
import { linkTo, useRoute } from '../data/route.js';
import { Needs } from './needs.js';
import { Blank, HowToConnect } from './parts.js';
import { Room } from './room.js';
import { Sidebar } from './sidebar.js';

export function Shell() {
  const route = useRoute();
  const { connection, overview, room } = useLive(route.room);
  useAnnouncements(connection === 'locked' ? undefined : overview?.needs);
  const start = route.needs || route.room !== undefined ? undefined : overview?.rooms[0]?.key;
  useLayoutEffect(() => {
    if (start !== undefined) location.replace(linkTo(start));
  }, [start, route]);

  if (connection === 'locked') {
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

  function view() {
    if (!overview || start !== undefined) return null;
    if (route.needs) return <Needs overview={overview} />;
    const listed = overview.rooms.find(({ key }) => key === route.room);
    if (listed) return <Room key={listed.key} listed={listed} state={room} route={route} needs={overview.needs} />;
    return (
      <>
        <h1 class="unseen">agent-messaging</h1>
        {overview.rooms.length === 0 ? (
          <HowToConnect title="No agents yet" />
        ) : (
          <Blank title="There is no such room">
            <p>It may have been forgotten. Choose one from the list.</p>
          </Blank>
        )}
      </>
    );
  }

  return (
    <div class="shell">
      <Sidebar overview={overview} route={route} connection={connection} />
      <main class="page">
        <div role="status">
          {connection === 'lost' && (
            <p class="banner">Connection lost. Reconnecting… The page will catch up by itself.</p>
          )}
        </div>
        {view()}
      </main>
    </div>
  );
}
