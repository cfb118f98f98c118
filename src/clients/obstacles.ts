// What in a client's own settings keeps it from running hooks that are set up.

import { join } from 'node:path';

export interface Obstacle {
  /** A warning is for a step that the person has yet to take in the client. */
  status: 'warn' | 'fail';
  detail: string;
  fix: string;
}

/** One of our handlers, as the client's file has it now. */
export interface PlacedHook {
  event: string;
  /** The indexes that lead to it within its event. */
  position: (string | number)[];
  matcher: unknown;
  handler: Record<string, unknown>;
}

interface Setting {
  name: string;
  file: string;
  /** The file is the user's, and not the project's. */
  isUsers: boolean;
  value: unknown;
}

export interface Installation {
  /** The file that holds `hooks`. */
  file: string;
  hooks: PlacedHook[];
  /** A setting's value in each file that has one, the most binding first. */
  setting(...path: string[]): Setting[];
}

export function settingsFiles(project: string, user: string): string[] {
  return [project, user].map((folder) => join(folder, 'settings.json'));
}

export function settingsFilesWithLocal(project: string, user: string): string[] {
  return [join(project, 'settings.local.json'), ...settingsFiles(project, user)];
}

/** If the first of these values is `off`. */
export function switchedOff([inForce]: Setting[], off: boolean): Obstacle | undefined {
  if (inForce?.value !== off) return undefined;
  const detail = `its hooks do not run: ${inForce.name} is ${off} in ${inForce.file}`;
  return { status: 'fail', detail, fix: 'Take that setting out, and restart the client.' };
}

/** For a client in which a project's `disableAllHooks: false` does not undo the user's `true`. */
export function disabledByEither(settings: Setting[]): Obstacle | undefined {
  return (
    switchedOff(
      settings.filter(({ isUsers }) => isUsers),
      true,
    ) ?? switchedOff(settings, true)
  );
}
