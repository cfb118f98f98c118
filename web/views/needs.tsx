import { useState } from 'preact/hooks';
import type { Overview } from '../../src/http/types/overview.js';
import { useKeptFocus } from '../data/focus.js';
import { headline, needKey } from '../data/needs.js';
import { describePosted } from '../data/sending.js';
import { useSteadyCards } from '../data/steady-cards.js';
import { steering } from '../data/steering.js';
import { counted, matches, visible } from '../text/format.js';
import { ActionButton } from './action.js';
import { Card } from './card.js';
import { Blank, Filter } from './parts.js';

const FEW = 6;
const MOST_OUTCOMES = 3;

function NotificationSwitch() {
  const [permission, setPermission] = useState('Notification' in window ? Notification.permission : undefined);
  if (!permission) return null;
  if (permission !== 'default')
    return <p class="facts">Desktop notifications are {permission === 'granted' ? 'on' : 'blocked'}</p>;
  return (
    <button type="button" class="button" onClick={async () => setPermission(await Notification.requestPermission())}>
      Turn on notifications
    </button>
  );
}

export function Needs({
  overview: { needs, rooms, moreMail, mailUpTo },
  labels,
}: {
  overview: Overview;
  labels: Map<number, string>;
}) {
  const section = useKeptFocus<HTMLElement>();
  const [filter, setFilter] = useState('');
  // A card goes as soon as it is answered, so what became of the answer is said here.
  const [outcomes, setOutcomes] = useState<string[]>([]);
  const roomOf = (key: number) => rooms.find((room) => room.key === key);
  const [isPointedAt, setPointedAt] = useState(false);
  const cards = useSteadyCards(needs, isPointedAt);
  const found = cards.filter(({ need }) =>
    matches(filter, headline(need), roomOf(need.room)?.path ?? '', need.kind === 'mail' ? need.content : ''),
  );
  const mail = needs.filter(({ kind }) => kind === 'mail').length + moreMail;
  return (
    <section class="needs" aria-label="Needs you" tabIndex={-1} ref={section}>
      <div class="bar">
        <div class="bar-title">
          <h1>Needs you</h1>
          <p>Across all rooms</p>
        </div>
        <NotificationSwitch />
      </div>
      {(needs.length > FEW || mail > 1 || filter) && (
        <div class="needs-tools actions">
          {(needs.length > FEW || filter) && <Filter label="Filter cards" value={filter} onChange={setFilter} />}
          {moreMail > 0 && <p class="facts">Not shown: {counted(moreMail, 'older mail')}</p>}
          {mail > 1 && !filter && (
            <ActionButton
              label="Dismiss all mail"
              question={`Dismiss ${counted(mail, 'mail')}? Whoever waits for an answer stops waiting.`}
              act={() => steering.dismissAll(mailUpTo)}
            >
              Dismiss all mail
            </ActionButton>
          )}
        </div>
      )}
      <div class="outcomes" role="status">
        {outcomes.map((outcome) => (
          <p key={outcome}>{visible(outcome)}</p>
        ))}
      </div>
      {cards.length > 0 && found.length === 0 && (
        <Blank title="No card matches">
          <p>Clear the filter to see {counted(cards.length, 'card')}.</p>
        </Blank>
      )}
      {cards.length === 0 ? (
        <Blank title="Nothing needs you">
          <p>Mail to you, agents that are stuck, work in danger and merge conflicts appear here.</p>
        </Blank>
      ) : (
        <ul class="cards" onPointerEnter={() => setPointedAt(true)} onPointerLeave={() => setPointedAt(false)}>
          {found.map(({ need, isOver }) => (
            <Card
              key={needKey(need)}
              need={need}
              isOver={isOver}
              room={labels.get(need.room) ?? 'Open the room'}
              names={roomOf(need.room)?.agents ?? []}
              onSent={(posted) => setOutcomes((before) => [...before, describePosted(posted)].slice(-MOST_OUTCOMES))}
            />
          ))}
        </ul>
      )}
    </section>
  );
}
