// The file system as it would be after the earlier parts of a command.

import { readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { attempt } from '../base/errors.js';
import { namesIn, peek, statOf } from '../base/files.js';
import { inRealFolder, LONGEST_PATH, nativePath, realPath, upwards } from '../base/paths.js';
import type { Budget } from './budget.js';
import { isKnown, UNKNOWN } from './unknown.js';

type Kind = 'file' | 'folder' | 'link' | 'device' | undefined;

/** Nobody's work is in these, and they can hold more files than all the rest. */
const NEVER_WALKED = ['.git', 'node_modules'];
const MOST_WALKED = 3000;

function realKind(path: string): Kind {
  const stats = statOf(path);
  if (!stats) return undefined;
  return stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'device';
}

export class Disk {
  #changed = new Map<string, Kind>();
  #budget: Budget;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  /** The absolute path, with the links in its folders resolved. That looks at each folder, up to twice. */
  locate(cwd: string, spelling: string): string {
    const path = isAbsolute(spelling) ? nativePath(spelling) : cwd + sep + spelling;
    if (!spelling || !isKnown(path) || path.length > LONGEST_PATH) return UNKNOWN;
    this.#budget.spend('files', 2 * path.split(sep).length);
    return /(^|\/)\.{0,2}$/.test(spelling) ? realPath(path) : inRealFolder(path);
  }

  /** As `locate`, but a link at the end is followed too. */
  target(cwd: string, spelling: string): string {
    const path = this.locate(cwd, spelling);
    return this.kind(path) === 'link' ? realPath(path) : path;
  }

  /** Undefined unless it is a file that the command has not written. */
  text(path: string): string | undefined {
    return this.kind(path) === 'file' && !this.#changed.has(path) ? peek(path) : undefined;
  }

  kind(path: string): Kind {
    if (!isKnown(path)) return undefined;
    // What is really inside a folder that was removed, or made anew, is gone.
    for (const above of upwards(path)) {
      if (this.#changed.has(above)) return above === path ? this.#changed.get(path) : undefined;
    }
    return realKind(path);
  }

  set(path: string, kind: Kind): void {
    if (this.kind(path) === 'folder') {
      this.#budget.spend('files', this.#changed.size);
      for (const other of this.#changed.keys()) if (other.startsWith(path + sep)) this.#changed.delete(other);
    }
    this.#changed.set(path, kind);
  }

  list(folder: string): string[] {
    if (this.kind(folder) !== 'folder') return [];
    const made = [...this.#changed.keys()].flatMap((path) => (dirname(path) === folder ? basename(path) : []));
    const names = [...new Set([...namesIn(folder), ...made])].sort();
    this.#budget.spend('files', 1 + names.length + this.#changed.size);
    return this.#changed.size === 0 ? names : names.filter((name) => this.kind(join(folder, name)));
  }

  /** A path and all that is below it, each as the names that lead there. */
  *walk(path: string, depth = Infinity, names: string[] = []): Generator<{ names: string[]; kind: Kind }> {
    const kind = this.kind(path);
    if (kind) yield { names, kind };
    if (kind !== 'folder' || depth === 0 || NEVER_WALKED.includes(names.at(-1) ?? '')) return;
    for (const name of this.list(path)) yield* this.walk(join(path, name), depth - 1, [...names, name]);
  }

  /** Whether a walk from here would take too long. This does not look at each file, as a walk does. */
  isLarge(path: string): boolean {
    const folders = this.kind(path) === 'folder' ? [path] : [];
    let count = 0;
    for (const folder of folders) {
      const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
      count += entries.length;
      if (count > MOST_WALKED) return true;
      for (const entry of entries)
        if (entry.isDirectory() && !NEVER_WALKED.includes(entry.name)) folders.push(join(folder, entry.name));
    }
    return false;
  }

  /** The first files at or below a path. */
  files(path: string, most: number): string[] {
    const files: string[] = [];
    for (const { names, kind } of this.walk(path)) {
      if (kind !== 'folder' && files.push(join(path, ...names)) >= most) break;
    }
    return files;
  }
}
