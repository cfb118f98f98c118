// The part of `setup` that changes our own settings: where a room is kept, what it covers, and what it shares.
import { existsSync } from 'node:fs';
import { BadInput, Refusal } from '../base/errors.js';
import { visible } from '../base/text.js';
import { changeConfig, configFile } from '../core/config/config-file.js';
import { openStore } from '../core/config/context.js';
import { setUrlOfProject } from '../core/config/project-store.js';
import { readSettings, type Settings } from '../core/config/settings.js';
import type { Place, RoomMode } from '../core/rooms/places.js';

export const LOCAL = 'local';

/** Puts one project on PostgreSQL, once the address has proved to work, or with `local` back. Returns what to say. */
export async function setProjectUrl(settings: Settings, place: Place, url: string, dryRun: boolean): Promise<string[]> {
  if (!place.onDisk) throw new BadInput(`${visible(place.directory)} does not exist.`, 'Check --project.');
  if (url === LOCAL && process.env.AGENT_MESSAGING_URL?.trim())
    throw new Refusal(
      'conflict',
      'AGENT_MESSAGING_URL is set, and beats what setup writes.',
      'Unset it, then run this again.',
    );
  const store = openStore({ ...settings, url: url === LOCAL ? undefined : url });
  if (url === LOCAL && settings.url === undefined) return [`${visible(place.path)} is on the local store already.`];
  if (dryRun) return [`Would put ${visible(place.path)} on the store at ${store.location}.`];
  await store.tryWriting().finally(() => store.close());

  const path = setUrlOfProject(settings.home, place, url === LOCAL ? undefined : url);
  return [
    `Put ${visible(path)} on the store at ${store.location}. Restart its agents. Its history stays in the old store: \`export\` and \`import\` move it.`,
    describeSharing(readSettings(process.env, place.directory, () => {})),
    ...(url !== LOCAL && !place.marker
      ? ['For clones on other machines to share the room, run `agent-messaging init` and commit its file.']
      : []),
  ];
}

/** Returns what to say. */
export function setRoomMode({ home }: Settings, rooms: RoomMode, dryRun: boolean): string {
  if (dryRun) return `Would make each ${rooms} one room.`;
  const isFirstUse = !existsSync(home);
  changeConfig(home, { rooms });
  if (isFirstUse) return `Each ${rooms} is now one room.`;
  return `Each ${rooms} is now one room, unless a file from \`init\` says otherwise. Agents move at their next call, and every history is kept.`;
}

export function describeSharing({ keepPrompts, sharePrompts, home }: Settings): string {
  const what = 'The first line of each prompt, the start of each answer and blocked commands';
  const setting = (value: boolean): string => `"sharePrompts": ${value} in ${visible(configFile(home))}`;
  if (sharePrompts) return `${what} are kept for 7 days and shown in the room. ${setting(false)} changes that.`;
  if (!keepPrompts) return `${what} are not kept or shown. ${setting(true)} changes that.`;
  return `${what} are kept for 7 days and shown to you, but to no agent. ${setting(true)} shares them, and false keeps none.`;
}
