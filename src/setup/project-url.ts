import { BadInput, Refusal } from '../base/errors.js';
import { visible } from '../base/text.js';
import { openStore } from '../core/config/context.js';
import { setUrlOfProject } from '../core/config/project-store.js';
import { readSettings, type Settings } from '../core/config/settings.js';
import type { Place } from '../core/rooms/places.js';
import { describeSharing } from './sharing.js';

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
