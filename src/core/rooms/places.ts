// Which room a path belongs to. This asks only the file system, never the store.

import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { BadInput, errorText, Refusal } from '../../base/errors.js';
import { readJsonObject } from '../../base/files.js';
import { sha256 } from '../../base/hash.js';
import { absolutePath, realPath, upwards } from '../../base/paths.js';
import { quote, visible } from '../../base/text.js';
import { type Checkout, findCheckout, worktreeTops } from '../../git/checkout.js';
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

/** `argument` is what the caller calls the path, for refusals. */
export function locate(spelling: string, cwd: string, argument = 'project_path'): Place {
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
  const inMain = (path: string): string =>
    checkout && checkout.top !== checkout.mainTop ? join(checkout.mainTop, relative(checkout.top, path)) : path;
  const common = { directory, spelling, onDisk, checkout };

  const tops = checkout ? worktreeTops(checkout) : [];
  for (const root of upwards(directory, checkout?.top)) {
    // A file in one worktree counts in all, so that they stay one room until it is committed and merged.
    const folders = checkout ? tops.map((top) => join(top, relative(checkout.top, root))) : [root];
    const marker = folders.map((folder) => join(folder, MARKER_FILE)).find(existsSync);
    if (marker === undefined) continue;
    // The prefix keeps a file in a cloned repository from naming the room of some other path.
    return { ...common, roomId: sha256(`room:${readMarker(marker)}`), path: inMain(root).normalize(), root, marker };
  }
  const path = inMain(directory).normalize();
  return { ...common, roomId: sha256(path), path, root: directory, marker: undefined };
}

/** Looks again, to follow `init`. A directory that was deleted meanwhile, such as a merged worktree, keeps its room. */
export function relocate(directory: string, earlier: Place | undefined): Place {
  const place = locate(directory, directory);
  return earlier && (!place.onDisk || (earlier.checkout && !place.checkout)) ? earlier : place;
}
