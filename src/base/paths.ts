import { readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt, BadInput } from './errors.js';
import { namesIn, statOf } from './files.js';
import { quote } from './text.js';

/** Linux's limit. Looking up each folder of a longer path would take quadratic time. */
export const LONGEST_PATH = 4096;

function pathOfUrl(url: string): string {
  const path = attempt(() => fileURLToPath(url));
  if (path && !path.includes('\0')) return path;
  throw new BadInput(`${quote(url)} is not the URL of a local file.`, 'Give a plain path.');
}

export function expandHome(path: string, home = homedir()): string {
  return path.replace(/^~(?=$|[/\\])/, () => home);
}

/** Git Bash, Cygwin, WSL and Cursor spell the Windows path `C:/shop` as `/c/shop`, `/cygdrive/c/shop`, `/mnt/c/shop` and `/c:/shop`. */
export function nativePath(spelling: string, platform: string = process.platform): string {
  if (platform !== 'win32') return spelling;
  return spelling.replace(
    /^\/(?:cygdrive\/|mnt\/)?([a-z]):?(?:[/\\]|$)/i,
    (_, drive: string) => `${drive.toUpperCase()}:/`,
  );
}

/** An absolute path for any spelling. `..` stays in, because after a symlink only the file system knows its meaning. */
export function absolutePath(spelling: string, cwd: string): string {
  if (/^file:/i.test(spelling)) return pathOfUrl(spelling);
  const path = spelling.startsWith('~') ? expandHome(spelling) : nativePath(spelling);
  return isAbsolute(path) ? path : cwd + sep + path;
}

/** The path as the disk spells it, with links followed. The part that is not on disk is kept as written. */
export function realPath(path: string, links = 0): string {
  const real = tryRealPath(path);
  if (real !== undefined) return real;
  if (dirname(path) === path || path.length > LONGEST_PATH) return path;
  const parent = realPath(dirname(path), links);
  const child = join(parent, nameOnDisk(parent, basename(path)));
  const isLink = links < MOST_LINKS && statOf(child)?.isSymbolicLink();
  return tryRealPath(child) ?? (isLink ? realPath(resolve(parent, readlinkSync(child)), links + 1) : child);
}

/** As `realPath`, but a link at the end stays a link. */
export function inRealFolder(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

/** The file that an argument of one of our commands names. */
export function fileNamed(spelling: string, cwd: string): string {
  return inRealFolder(resolve(absolutePath(spelling, cwd)));
}

/** Ends a loop of links. */
const MOST_LINKS = 8;

function tryRealPath(path: string): string | undefined {
  return attempt(() => realpathSync.native(path));
}

function nameOnDisk(folder: string, name: string): string {
  if (!/[\u0080-\uffff]/.test(name)) return name;
  const names = namesIn(folder);
  return names.includes(name) ? name : (names.find((other) => other.normalize() === name.normalize()) ?? name);
}

export function isWithin(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== '..' && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

/** A directory and those above it, nearest first, up to and including `top` or the file system's root. */
export function* upwards(directory: string, top?: string): Generator<string> {
  for (let current = directory; ; current = dirname(current)) {
    yield current;
    if (current === top || dirname(current) === current) return;
  }
}

/** A relative path with forward slashes and in Unicode form NFC, as claims and results spell it. */
export function slashedRelative(from: string, to: string): string {
  return exactRelative(from, to).normalize();
}

/** With slashes, and the name's own Unicode form, which git and the disk need. */
export function exactRelative(from: string, to: string): string {
  return relative(from, to).split(sep).join('/');
}
