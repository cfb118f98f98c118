// Which room a path belongs to. This asks only the file system, never the store.

import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { BadInput, errorText, Refusal } from '../../base/errors.js';
import { readJsonObject } from '../../base/files.js';
import { sha256 } from '../../base/hash.js';
import { absolutePath, realPath, upwards } from '../../base/paths.js';
import { quote, visible } from '../../base/text.js';
import { type Checkout, findCheckout, inMainWorktree, worktreeTops } from '../../git/checkout.js';
import { checkShortText } from '../limits.js';

export const MARKER_FILE = '.agent-messaging.json';

export interface Place {
  roomId: string;
  /** The room's canonical path: in the main worktree, and in Unicode form NFC. */
  path: string;
  /** The directory that was named, as the disk spells it. */
  directory: string;
  /** The room's top directory in the worktree that `directory` is in. */
  root: string;
  /** The path as it was given. */
  spelling: string;
  onDisk: boolean;
  /** The file from `init` that decided the room. */
  marker: string | undefined;
  /** The room takes in the directories below its own, through a marker or the setting `rooms`. */
  wide: boolean;
  checkout: Checkout | undefined;
  /** Its agent works on another disk. Its paths are only text here, and must not be looked up. */
  remote?: true;
}

function readMarker(file: string): string {
  const fix = 'It must hold {"room": "<id>"}. Restore it from git, or delete it and run `agent-messaging init`.';
  const room = readJsonObject(file, fix)?.room;
  if (typeof room !== 'string' || room.trim() === '')
    throw new Refusal('bad-file', `${visible(file)} names no room.`, fix);
  return room.trim();
}

function directoryOf(argument: string, spelling: string, cwd: string): string {
  checkShortText(argument, spelling);
  try {
    return realPath(absolutePath(spelling, cwd));
  } catch (cause) {
    throw new BadInput(
      `${argument} ${quote(spelling)} is no path (${errorText(cause)}).`,
      `Give the project's directory.`,
      { argument },
    );
  }
}

export const ROOM_MODES = ['directory', 'repository'] as const;
export type RoomMode = (typeof ROOM_MODES)[number];

interface LocateOptions {
  /** What the caller calls the path, for refusals. */
  argument?: string;
  rooms?: RoomMode;
}

/** A repository at the home is usually one of dotfiles, and has unrelated projects below it. */
function isOneProject({ mainTop, top }: Checkout): boolean {
  return ![mainTop, top].includes(realPath(homedir()));
}

export function locate(spelling: string, cwd: string, { argument = 'project_path', rooms }: LocateOptions = {}): Place {
  const directory = directoryOf(argument, spelling, cwd);
  const onDisk = existsSync(directory);
  if (onDisk && !statSync(directory).isDirectory()) {
    throw new BadInput(
      visible(`${argument} ${directory} is a file.`),
      visible(`Give the project's directory, such as ${dirname(directory)}.`),
      { argument },
    );
  }
  const checkout = findCheckout(directory);
  const inMain = (path: string): string => (checkout ? inMainWorktree(checkout, path) : path).normalize();
  const common = { directory, spelling, onDisk, checkout };

  const tops = checkout ? worktreeTops(checkout) : [];
  for (const root of upwards(directory, checkout?.top)) {
    // A file in one worktree counts in all, so that they stay one room until it is committed and merged.
    const folders = checkout ? tops.map((top) => join(top, relative(checkout.top, root))) : [root];
    const marker = folders.map((folder) => join(folder, MARKER_FILE)).find(existsSync);
    if (marker === undefined) continue;
    // The prefix keeps a file in a cloned repository from naming the room of some other path.
    return { ...common, roomId: sha256(`room:${readMarker(marker)}`), path: inMain(root), root, marker, wide: true };
  }
  const wide = rooms === 'repository' && checkout !== undefined && isOneProject(checkout);
  const root = wide ? checkout.top : directory;
  return { ...common, roomId: sha256(inMain(root)), path: inMain(root), root, marker: undefined, wide };
}

/** Looks again, to follow `init`. A directory that was deleted meanwhile, such as a merged worktree, keeps its room. */
export function relocate(place: Place, earlier: Place | undefined): Place {
  return earlier && (!place.onDisk || (earlier.checkout && !place.checkout)) ? { ...earlier, onDisk: false } : place;
}

/** The same place in another worktree of its repository. */
export function inCheckout(place: Place, checkout: Checkout): Place {
  const there = (path: string): string => join(checkout.top, relative(place.checkout?.top ?? place.root, path));
  return { ...place, onDisk: true, checkout, root: there(place.root), directory: there(place.directory) };
}
