import { useLayoutEffect } from 'preact/hooks';
import { useLive } from '../data/live.js';
import { useAnnouncements } from '../data/needs.js';
import { useRoomLabels } from '../data/room-labels.js';
import { isNowhere, linkTo, useRoute } from '../data/route.js';
import { ConnectionBanner, Locked } from './access.js';
import { Needs } from './needs.js';
import { Blank, HowToConnect } from './parts.js';
import { Room } from './room.js';
import { Sidebar } from './sidebar.js';

export function Shell() {
  const route = useRoute();
  const { connection, overview, room, board } = useLive(route.room);
  const labels = useRoomLabels(overview?.rooms);
  useAnnouncements(connection === 'locked' ? undefined : overview);
  const start = isNowhere(route) ? overview?.rooms[0]?.key : undefined;
  useLayoutEffect(() => {
    // The address changes at a click, and `route` only a moment later.
    if (start !== undefined && isNowhere()) location.replace(linkTo(start));
  }, [start, route]);

  if (connection === 'locked') return <Locked />;

  function view() {
    if (!overview || start !== undefined) return null;
    if (route.needs) return <Needs overview={overview} labels={labels} />;
    const listed = overview.rooms.find(({ key }) => key === route.room);
    if (listed)
      return (
        <Room
          key={listed.key}
          listed={listed}
          label={labels.get(listed.key) ?? ''}
          state={room}
          tasks={board?.tasks}
          route={route}
          needs={overview.needs}
        />
      );
    return (
      <>
        <h1 class="unseen">agent-messaging</h1>
        {overview.rooms.length === 0 ? (
          <HowToConnect title="No agents yet" />
        ) : (
          <Blank title="There is no such room">
            <p>Its link may be from another store. Choose one from the list.</p>
          </Blank>
        )}
      </>
    );
  }

  return (
    <div class="shell">
      <Sidebar overview={overview} labels={labels} route={route} connection={connection} />
      <main class="page">
        <ConnectionBanner connection={connection} />
        {overview?.settingsProblem && (
          <p class="banner" role="alert">
            {overview.settingsProblem}
          </p>
        )}
        {view()}
      </main>
    </div>
  );
}
