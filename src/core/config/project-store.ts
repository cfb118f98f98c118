// Which projects are on PostgreSQL. It is kept in the home's config.json, never in a project: the address has a password.
import { isRecord } from '../../base/files.js';
import { upwards } from '../../base/paths.js';
import { locate, type Place } from '../rooms/places.js';

/** The key in config.json: `{"projects": {"/path/to/shop": {"url": "postgres://…"}}}`. */
export const PROJECTS = 'projects';

function placeOrNone(directory: string): Place | undefined {
  try {
    return locate(directory, process.cwd());
  } catch {
    // The call that needs the room says what is wrong with the path.
    return undefined;
  }
}

/** A project's address holds for its worktrees, and for its subdirectories within the repository. */
export function urlOfProject(config: Record<string, unknown>, directory: string): string | undefined {
  const projects = config[PROJECTS];
  if (!isRecord(projects)) return undefined;
  const place = placeOrNone(directory);
  for (const path of upwards(place?.path ?? directory, place?.checkout?.mainTop.normalize() ?? place?.path)) {
    const project = projects[path];
    if (project !== undefined) return String(isRecord(project) ? project.url : project);
  }
  return undefined;
}
