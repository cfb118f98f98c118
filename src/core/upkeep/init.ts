import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { errorText, Refusal } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import { visible } from '../../base/text.js';
import { claimsIn } from '../../store/claims.js';
import { deleteMail, findMessages, mailBetween } from '../../store/mail.js';
import { deleteMembers, isPresent, membersOf, updateMember } from '../../store/members.js';
import { touch } from '../../store/migrations/index.js';
import { allRooms, type ChatRoom, getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { moveTokens } from '../../store/tokens.js';
import { enrol, join, lookAround } from '../agents/presence.js';
import { enterRoom, prepareEntrance } from '../archive/opening.js';
import { takeAway } from '../claims/lapsing.js';
import type { Context } from '../config/context.js';
import { post } from '../messages/posting.js';
import { locate, MARKER_FILE, type Place } from '../rooms/places.js';
import { messageCount, shortId } from '../rooms/rooms.js';

export interface Initialised {
  marker: string;
  written: boolean;

  remarks: string[];
}

/** Makes a directory and all below it one room. */
export async function initRoom(context: Context, before: Place): Promise<Initialised> {
  const existing = before.root === before.directory ? before.marker : undefined;
  const marker = existing ?? joinPath(before.directory, MARKER_FILE);
  // A store that cannot be written should stop us before the project is changed.
  await context.store.write(touch);
  if (!existing) writeMarker(marker);
  const entrance = await prepareEntrance(context, locate(before.directory, before.directory));
  return context.store.write(async (tx) => {
    const remarks: string[] = [];
    const room = await enterRoom(tx, entrance, context.settings, remarks);
    return {
      marker,
      written: !existing,
      remarks: [...remarks, ...(await absorbReplacedRooms(tx, room, entrance.place, true))],
    };
  });
}

function writeMarker(file: string): void {
  try {
    writeFileSync(file, `{ "room": "${randomUUID()}" }\n`, { flag: 'wx' });
  } catch (cause) {
    throw new Refusal(
      visible(`Cannot write ${file} (${errorText(cause)}). Run init in a directory that you may write to.`),
      { cause },
    );
  }
}

function leadsTo(place: Place, other: ChatRoom): boolean {
  if (!isWithin(place.path, other.path)) return false;
  try {
    return locate(joinPath(place.root, other.path.slice(place.path.length)), place.root).roomId === place.roomId;
  } catch {
    return false;
  }
}

/**
 * Moves into `room` the agents of the rooms whose directories now lead to it, and returns a remark on each.
 * A room that was emptied before is named again only with `always`.
 */
export async function absorbReplacedRooms(tx: Tx, room: ChatRoom, place: Place, always = false): Promise<string[]> {
  const replaced = (await allRooms(tx)).filter(
    (other) => other.key !== room.key && other.machine === tx.machine && leadsTo(place, other),
  );
  const remarks: string[] = [];
  for (const old of replaced) {
    tx.reach();
    const present = await lookAround(tx, old.key);
    const members = await membersOf(tx, old.key);
    if (always || members.length > 0) {
      remarks.push(
        `This room replaces the room of ${visible(old.path)}, whose agents are now here. To read its ${messageCount(old)} message(s): agent-messaging tail --room ${shortId(old)}`,
      );
    }
    for (const member of members) {
      const enrolled = await enrol(
        tx,
        room.key,
        { key: member.agent, generation: member.agentGeneration },
        member.directory,
      );
      await updateMember(tx, enrolled, { status: enrolled.status ?? member.status });
      const agent = present.find(({ key }) => key === member.agent);
      if (!agent || (await isPresent(tx, room.key, agent.key))) continue;
      await join(tx, await getRoom(tx, room.key), agent, locate(member.directory, member.directory));
    }
    await forwardUnseenMail(tx, old, room);
    const claims = await claimsIn(tx, old.key);
    await takeAway(tx, claims, 'init has replaced that room', room.key);
    await deleteMembers(tx, old.key);
    if (await moveTokens(tx, old.key, { room: room.key, root: place.root })) {
      remarks.push(
        `The tokens for ${visible(old.path)} now open this room and all its history. \`agent-messaging token list\` shows them.`,
      );
    }
    tx.changed(old.key);
  }
  return remarks;
}

/** Nobody reads the old room any more, so its unseen mail is posted again in the new one. */
async function forwardUnseenMail(tx: Tx, old: ChatRoom, room: ChatRoom): Promise<void> {
  const unseen = (await mailBetween(tx, old.key, 0, old.lastId)).filter(({ seenAt }) => seenAt === null);
  for (const { id, replyTo: _replyTo, ...message } of await findMessages(tx, old.key, [
    ...new Set(unseen.map((mail) => mail.id)),
  ])) {
    const recipients = unseen
      .filter((mail) => mail.id === id)
      .map(({ agent, name, generation }) => ({ key: agent, name, generation, active: true }));
    await post(tx, room.key, { ...message, to: recipients.map(({ name }) => name) }, recipients);
  }
  await deleteMail(tx, old.key);
}
