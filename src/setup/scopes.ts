import { realPath } from '../base/paths.js';
import type { ClientSetup, Surroundings } from '../clients/setup.js';
import { surroundings } from './machine.js';
import { findRegistered } from './server-entry.js';

/** The user's configuration and the project's. In the home directory the two are one. */
export function scopesOf(client: ClientSetup, project: string): Surroundings[] {
  const [user, local] = [surroundings(), surroundings(project)];
  return realPath(client.files(user).hooks) === realPath(client.files(local).hooks) ? [user] : [user, local];
}

/** A warning, if a client would load our hooks from both. */
export function setUpTwice(client: ClientSetup, project: string): { detail: string; fix: string } | undefined {
  const registered = scopesOf(client, project).filter((where) => {
    try {
      return findRegistered(client, where);
    } catch {
      return false;
    }
  });
  if (registered.length < 2) return undefined;
  return {
    detail: `${client.title} is set up both for you and in this project, so hooks may run twice`,
    fix: `Keep one: run \`agent-messaging setup ${client.id} --remove --local\`, or the same without --local.`,
  };
}
