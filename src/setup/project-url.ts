import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../base/errors.js';
import { isRecord, readJsonObject } from '../base/files.js';
import { replaceFile } from '../base/replace-file.js';
import { visible } from '../base/text.js';
import { openStore } from '../core/config/context.js';
import { PROJECTS } from '../core/config/project-store.js';
import type { Settings } from '../core/config/settings.js';
import type { Place } from '../core/rooms/places.js';

export const LOCAL = 'local';

/** Puts one project on PostgreSQL, once the address has proved to work, or with `local` back. Returns what to say. */
export async function setProjectUrl(settings: Settings, place: Place, url: string, dryRun: boolean): Promise<string[]> {
  if (!place.onDisk) throw new BadInput(`${visible(place.directory)} does not exist.`, 'Check --project.');
  const file = join(settings.home, 'config.json');
  const config = readJsonObject(file, 'Mend the file or delete it.') ?? {};
  const store = openStore({ ...settings, url: url === LOCAL ? undefined : url });
  const move = `${visible(place.path)} on the store at ${store.location}`;
  if (url === LOCAL && settings.url === undefined) return [`${visible(place.path)} is on the local store already.`];
  if (dryRun) return [`Would put ${move}.`];
  await store.write(async () => {}).finally(() => store.close());

  const { [place.path]: _old, ...projects } = isRecord(config[PROJECTS]) ? config[PROJECTS] : {};
  mkdirSync(settings.home, { recursive: true, mode: 0o700 });
  if (url !== LOCAL) projects[place.path] = { url };
  if (existsSync(file)) chmodSync(file, 0o600);
  replaceFile(file, `${JSON.stringify({ ...config, [PROJECTS]: projects }, null, 2)}\n`);
  return [
    `Put ${move}. Restart its agents. Its history stays in the old store: \`export\` and \`import\` move it.`,
    ...(url !== LOCAL && !place.marker
      ? ['For clones on other machines to share the room, run `agent-messaging init` and commit its file.']
      : []),
  ];
}
