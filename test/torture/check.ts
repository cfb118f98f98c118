// Holds what the clients saw against the room's history.
import { Hook } from './processes.js';
import type { Delivery, Edit, RunRecord, StoredMessage, Tenure } from './record.js';

function group<Item, Key>(items: Item[], keysOf: (item: Item) => Key[]): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

function checkSends({ sends }: RunRecord, history: StoredMessage[]): string[] {
  const stored = group(history, ({ content }) => content.match(/\btag-\d+\b/) ?? []);
  const gap = history.findIndex(({ id }, index) => Number(id) !== index + 1);
  const faults = gap < 0 ? [] : [`numbering: message ${gap + 1} of the history is #${history[gap]?.id}`];
  for (const { tag, sender, outcome } of sends) {
    const [first, second] = stored.get(tag) ?? [];
    if (second) faults.push(`send doubled: ${tag} is #${first?.id} and #${second.id}`);
    if (outcome === 'refused' && first) faults.push(`refused send stored: ${tag} is #${first.id}`);
    if (typeof outcome === 'number' && (Number(first?.id) !== outcome || first?.sender !== sender))
      faults.push(`send lost: ${tag} of ${sender} was acknowledged as #${outcome}`);
  }
  return faults;
}

function checkRepeats(deliveries: Delivery[], given: Map<string, Delivery[]>) {
  const repeated: string[] = [];
  // A reader records one delivery before it makes the next, so a crash excuses only its last.
  const last = new Map(deliveries.map((delivery) => [delivery.reader, delivery]));
  const isExcused = (delivery: Delivery, repeatedAt: number): boolean =>
    (delivery.reader.crashed && last.get(delivery.reader) === delivery) ||
    delivery.reader.freezes.some(({ from, until }) => from <= repeatedAt && until >= delivery.at);
  let repeats = 0;
  for (const [key, all] of given) {
    repeats += all.length - 1;
    const repeatedAt = Math.max(...all.map(({ at }) => at));
    if (all.filter((delivery) => !isExcused(delivery, repeatedAt)).length > 1)
      repeated.push(`repeated without a crash: ${key}, given ${all.length} times`);
  }
  return { repeated, repeats };
}

function checkMail({ deliveries, answers }: RunRecord, history: StoredMessage[]) {
  const given = group(deliveries, ({ name, ids }) => ids.map((id) => `#${id} for ${name}`));
  const answered = new Set(answers.map(({ name, id }) => `#${id} for ${name}`));
  const senders = new Map(history.map(({ id, sender }) => [id, sender]));
  const mail = history.flatMap(({ id, to, replyTo, content }) =>
    (to ?? (replyTo ? [senders.get(replyTo)] : (content.match(/(?<=@)\S+/g) ?? []))).map(
      (name) => `#${id} for ${name}`,
    ),
  );
  const faults = mail.filter((key) => !given.has(key) && !answered.has(key)).map((key) => `mail skipped: ${key}`);

  const { repeated, repeats } = checkRepeats(deliveries, given);
  faults.push(...repeated);
  return { faults, mail: mail.length, repeats };
}

/** A session that has caught up has been given all that others said to the room while it was there. `checkMail` finds repeats. */
function checkChatter({ sends, deliveries, answers, caughtUp }: RunRecord, history: StoredMessage[]) {
  const forTheRoom = new Set(history.filter(({ to }) => !to).map(({ id }) => Number(id)));
  const given = new Set(deliveries.flatMap(({ session, ids }) => ids.map((id) => `${id} ${session}`)));
  const answered = new Set(answers.map(({ name, id }) => `${id} ${name}`));
  const due = [...new Map(caughtUp.map((tenure) => [tenure.session, tenure])).values()].flatMap(
    ({ what, session, from, until }) =>
      sends
        .filter(
          ({ sender, span, outcome }) =>
            sender !== what && span.from > from && span.until < until && forTheRoom.has(Number(outcome)),
        )
        .map(({ outcome }) => ({ id: outcome, session, what })),
  );
  const skipped = due.filter(
    ({ id, session, what }) => !given.has(`${id} ${session}`) && !answered.has(`${id} ${what}`),
  );
  return {
    chatter: due.length,
    faults: skipped.map(({ id, session }) => `chatter skipped: #${id} for session ${session}`),
  };
}

function checkExclusive(tenures: Tenure[], fault: string): string[] {
  const faults: string[] = [];
  const held = tenures.filter(({ from, until }) => from < until).sort((a, b) => a.from - b.from);
  for (const [what, all] of group(held, (tenure) => [tenure.what])) {
    let open: Tenure[] = [];
    for (const tenure of all) {
      open = open.filter(({ until }) => until > tenure.from);
      const other = open.find(({ session }) => session !== tenure.session);
      if (other) faults.push(`${fault}: ${what}, by sessions ${other.session} and ${tenure.session}`);
      open.push(tenure);
    }
  }
  return faults;
}

/** An edit must be denied if another session held the file from before its hook began until after that answered. */
function checkEdits({ edits, claims, kept }: RunRecord): string[] {
  const tenures = group([...claims, ...kept], ({ what }) => [what]);
  // Only a freeze of the hook's own process excuses it. A slow or locked store does not.
  const wasFrozen = (edit: Edit): boolean =>
    edit.reader.freezes.some(({ from, until }) => from <= edit.until && until >= edit.from);
  return edits
    .filter((edit) => edit.outcome === 'allowed' && !wasFrozen(edit))
    .flatMap(({ file, session, by, from, until }) => {
      const holder = tenures
        .get(file)
        ?.find((held) => held.session !== session && held.from <= from && held.until >= until);
      return holder
        ? `claimed edit allowed: ${file} of session ${holder.session}, to session ${session} by ${by} after ${Math.round(until - from)} ms`
        : [];
    });
}

export const denialsBy = ({ edits }: RunRecord, by: Edit['by']): number =>
  edits.filter((edit) => edit.by === by && edit.outcome === 'denied').length;

export const isByHook = ({ reader }: Delivery): boolean => reader instanceof Hook;

/** A product that refused everything, or whose hooks did nothing, would break no other rule. */
function checkWork(record: RunRecord, history: StoredMessage[]): string[] {
  const { sends, claims, deliveries, counts } = record;
  const work = {
    'acknowledged send': sends.some(({ outcome }) => typeof outcome === 'number'),
    'granted claim': claims.length > 0,
    reply: history.some(({ replyTo }) => replyTo),
    delivery: deliveries.length > 0,
    'delivery by a hook': deliveries.some(isByHook),
    'denial by a hook command': denialsBy(record, 'command') > 0,
    'denial through a server': denialsBy(record, 'server') > 0,
    kill: counts.serverKills > 0,
  };
  return Object.entries(work).flatMap(([what, done]) => (done ? [] : `too little work to judge: no ${what}`));
}

export function check(
  record: RunRecord,
  history: StoredMessage[],
): { faults: string[]; mail: number; chatter: number; repeats: number } {
  const { faults, ...counts } = checkMail(record, history);
  const { chatter, faults: skipped } = checkChatter(record, history);
  return {
    ...counts,
    chatter,
    faults: [
      ...record.faults,
      ...checkWork(record, history),
      ...checkSends(record, history),
      ...faults,
      ...skipped,
      ...(chatter > 0 ? [] : ['too little work to judge: no chatter']),
      ...checkEdits(record),
      ...checkExclusive(record.claims, 'claim held twice'),
      ...checkExclusive(record.names, 'name shared'),
    ],
  };
}
