import { attempt } from '../base/errors.js';
import { realPath, upwards } from '../base/paths.js';
import type { ClientSetup, ConfigScope } from '../clients/client-setup.js';
import type { Place } from '../core/rooms/places.js';
import { surroundings } from './installed.js';
import { findRegistered } from './server-entry.js';

/** The user's configuration and the project's. In the home directory the two are one. */
export function scopesOf(client: ClientSetup, project: string): ConfigScope[] {
  const [user, local] = [surroundings(), surroundings(project)];
  return realPath(client.files(user).hooks) === realPath(client.files(local).hooks) ? [user] : [user, local];
}

function isRegistered(client: ClientSetup, where: ConfigScope): boolean {
  return attempt(() => findRegistered(client, where) !== undefined) ?? false;
}

/** The nearest folder above this one, within its checkout, whose own files have our entry. */
export function setUpAbove(client: ClientSetup, { directory, checkout }: Place): string | undefined {
  return [...upwards(directory, checkout?.top ?? directory)]
    .slice(1)
    .find((folder) => isRegistered(client, surroundings(folder)));
}

/** A warning, if a client would load our hooks from both. */
export function setUpTwice(client: ClientSetup, project: string): { detail: string; fix: string } | undefined {
  const registered = scopesOf(client, project).filter((where) => isRegistered(client, where));
  if (registered.length < 2) return undefined;
  return {
    detail: `${client.title} is set up both for you and in this project, so hooks may run twice`,
    fix: `Keep one: run \`agent-messaging setup ${client.id} --remove --local\`, or the same without --local.`,
  };
}
