// Which projects are on PostgreSQL. It is kept in the home's config.json, never in a project: the address has a password.
import { existsSync } from 'node:fs';
import { isRecord } from '../../base/files.js';
import { upwards } from '../../base/paths.js';
import { selfContained } from '../../store/open.js';
import { locate, type Place } from '../rooms/places.js';
import { changeConfig, readConfig } from './config-file.js';

/** A project's entry under `projects`. `room` is the id that its marker gives it, by which it is known after a rename. */
interface Project {
  path: string;
  url: string;
  room: unknown;
}

function projectsIn(config: Record<string, unknown> | undefined): Project[] {
  return Object.entries(isRecord(config?.projects) ? config.projects : {}).map(([path, entry]) =>
    isRecord(entry)
      ? { path, url: String(entry.url), room: entry.room }
      : { path, url: String(entry), room: undefined },
  );
}

function placeOrNone(directory: string): Place | undefined {
  try {
    return locate(directory, process.cwd());
  } catch {
    // The call that needs the room says what is wrong with the path.
    return undefined;
  }
}

/** A project's address holds for its worktrees, and for its subdirectories within the repository. */
function projectAt(projects: Project[], directory: string): Project | undefined {
  if (projects.length === 0) return undefined;
  const place = placeOrNone(directory);
  for (const path of upwards(place?.path ?? directory, place?.checkout?.mainTop.normalize() ?? place?.path)) {
    const project = projects.find((candidate) => candidate.path === path);
    if (project) return project;
  }
  return place?.marker ? projects.find(({ path, room }) => room === place.roomId && !existsSync(path)) : undefined;
}

export function urlOfProject(config: Record<string, unknown>, directory: string): string | undefined {
  return projectAt(projectsIn(config), directory)?.url;
}

function save(home: string, projects: Project[]): void {
  changeConfig(home, { projects: Object.fromEntries(projects.map(({ path, ...entry }) => [path, entry])) });
}

/** With no address, the entry that decided this place's store goes. Returns the path of the project that changed. */
export function setUrlOfProject(home: string, place: Place, url: string | undefined): string {
  const projects = projectsIn(readConfig(home));
  const current = projectAt(projects, place.directory);
  const replaced =
    current && (url === undefined || current.path === place.path || !existsSync(current.path)) ? current : undefined;
  const added =
    url === undefined ? [] : [{ path: place.path, url: selfContained(url), room: place.marker && place.roomId }];
  save(home, [...projects.filter((project) => project !== replaced), ...added]);
  return url === undefined && replaced && existsSync(replaced.path) ? replaced.path : place.path;
}

/** Notes a project's marker in its entry, so that its store goes along when its folder is renamed. */
export function keepMarkerOfProject(home: string, { marker, path, roomId }: Place): void {
  try {
    const projects = marker ? projectsIn(readConfig(home)) : [];
    const project = projects.find((candidate) => candidate.path === path && candidate.room !== roomId);
    if (project)
      save(
        home,
        projects.map((each) => (each === project ? { ...each, room: roomId } : each)),
      );
  } catch {
    // `doctor` still reports a rename that we could not follow.
  }
}

/** The projects on PostgreSQL whose folders are gone, apart from one that has been followed to this directory. */
export function vanishedProjects(home: string, directory: string): string[] {
  const projects = projectsIn(readConfig(home));
  const here = projectAt(projects, directory);
  return projects.filter((project) => project !== here && !existsSync(project.path)).map(({ path }) => path);
}
