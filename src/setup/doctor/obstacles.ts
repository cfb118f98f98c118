import { dirname } from 'node:path';
import { attempt } from '../../base/errors.js';
import { isRecord } from '../../base/files.js';
import type { Obstacle } from '../../clients/obstacles.js';
import type { ClientSetup, Surroundings } from '../../clients/setup.js';
import { ConfigFile } from '../config-file.js';
import { handlersUnder, type IsOurs, matcherOf } from '../hook-entries.js';

/** Hooks that are set up for the user can be turned off by the project's settings, and the other way round. */
export function findObstacle(
  client: ClientSetup,
  where: Surroundings,
  project: string,
  isOurs: IsOurs,
): Obstacle | undefined {
  if ('plugin' in client.hooks || !client.hooks.obstacles) return undefined;
  const { grouped, obstacles } = client.hooks;
  const file = new ConfigFile(client.files(where).hooks);
  const hooks = Object.keys(file.document.get(['hooks']) ?? {}).flatMap((event) =>
    handlersUnder(file, event, grouped, isOurs).flatMap((path) => {
      const handler = file.document.get(path);
      const position = path.filter((key) => typeof key === 'number');
      return isRecord(handler) ? { event, position, matcher: matcherOf(file, path), handler } : [];
    }),
  );
  const folderOf = (scope: string | undefined): string => client.files({ ...where, project: scope }).folder;
  const usersFolder = folderOf(undefined);
  // What the client makes of a file that we cannot read is its own affair.
  const layers = obstacles
    .files(folderOf(project), usersFolder)
    .flatMap((path) => attempt(() => new ConfigFile(path)) ?? []);
  return obstacles.find({
    file: file.path,
    hooks,
    setting: (...path) =>
      layers
        .map((layer) => ({
          name: path.join('.'),
          file: layer.path,
          isUsers: dirname(layer.path) === usersFolder,
          value: layer.document.get(path),
        }))
        .filter(({ value }) => value !== undefined),
  });
}
