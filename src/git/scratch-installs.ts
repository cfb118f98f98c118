// What git ignores and a scratch copy needs all the same: installed dependencies and settings, but no build output.
import { isUtf8 } from 'node:buffer';
import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '../base/errors.js';
import { isRecord, parseJson, statOf } from '../base/files.js';
import { realPath } from '../base/paths.js';
import { visible } from '../base/text.js';
import type { Relocation } from './relocation.js';
import { decode, fields } from './run.js';
import { mustGit } from './trees.js';

export interface Furnishing {
  relocation: Relocation;
  /**
   * Packages are copied. Otherwise they are linked, which is far quicker, but then one that looks around its own real
   * path finds the checkout, and what is installed or generated there changes the checkout's.
   */
  isSealed: boolean;
}

const SMALL = 1024 * 1024;
const TOOL_FOLDER = /(^|\/)(vendor|\.yarn|\.bundle|\.tox|\.direnv|\.pixi|bower_components|[^/]+\.egg-info)(\/|$)/;
const SETTINGS_FOLDER = /(^|\/)\.?(cargo|certs|conf|config|credentials|envs?|keys|secrets|settings)$/;
const OUTPUT = /\.(o|obj|a|so|dylib|dll|exe|node|wasm|class|py[cod]|tsbuildinfo|map|log)$|^\.\w*cache$/;
const COMPILED = /\.(d\.[cm]?ts|[cm]?js|css|c|cpp)$/;
const SOURCES = ['.ts', '.tsx', '.mts', '.cts', '.scss', '.sass', '.less', '.pyx'];
/** In `node_modules`. They hold what was made of the checkout's code. */
const CACHE = /^\.(cache|vite|vite-temp|vitest|tmp|astro)$/;
/** Installers write absolute paths into the files directly in these folders, and into files of these names. */
const NAMING_FOLDER = /^(\.bin|bin|Scripts|site-packages|node_modules)$/;
const NAMING_FILE = /^(pyvenv\.cfg|direct_url\.json)$/;
const PACKAGES_FOLDER = /^(node_modules|site-packages|@.*)$/;
/** These can be gigabytes, and load no code by their own path. */
const NATIVE_LIBRARY = /\.(so(\.\d+)*|dylib|node|a)$/;

export const isPythonEnvironment = (folder: string): boolean =>
  ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(join(folder, name)));

/** Windows links only folders without special rights. */
export function link(target: string, path: string, like = target): void {
  if (process.platform === 'win32' && statOf(like)?.isFile()) copyFileSync(like, path);
  else symlinkSync(target, path, 'junction');
}

/** After `pip install .` the environment has the project's code as it was then, with anyone's work in it. */
function refuseIfSnapshot(record: string): void {
  const { url, dir_info: info } = (parseJson(record) ?? {}) as { url?: string; dir_info?: unknown };
  if (!url?.startsWith('file:') || !isRecord(info) || info.editable || !existsSync(fileURLToPath(url))) return;
  throw new Refusal(
    'conflict',
    visible(
      `The Python environment has its own copy of ${basename(fileURLToPath(url))}, which may hold anyone's work.`,
    ),
    'Nothing was run. Install it with `pip install -e`.',
  );
}

const textIn = (bytes: Buffer): string | undefined =>
  isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;

/** Makes the paths in a small text file lead to the copy. Returns its new text, if it has changed. */
export function relocateText(file: string, relocation: Relocation): string | undefined {
  const stats = statOf(file);
  const text = stats?.isFile() && stats.size <= SMALL ? textIn(readFileSync(file)) : undefined;
  const moved = text && relocation.text(text);
  if (!moved || moved === text) return undefined;
  // It may be read-only.
  rmSync(file);
  writeFileSync(file, moved, { mode: stats?.mode });
  return moved;
}

function copyFile(from: string, to: string, { relocation, isSealed }: Furnishing, mayNamePaths: boolean): void {
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  if (!mayNamePaths && !from.endsWith('.py')) return;
  // Python's compiled files and make go by the time.
  const { size, atime, mtime } = statSync(from);
  utimesSync(to, atime, mtime);
  if (!mayNamePaths || size > SMALL) return;
  const moved = relocateText(to, relocation);
  if (!isSealed) return;
  if (moved && basename(from) === 'direct_url.json') refuseIfSnapshot(moved);
  // A launcher on Windows cannot be rewritten, and would start the checkout's Python.
  const launcher = !moved && from.endsWith('.exe') ? readFileSync(from, 'utf8') : '';
  if (relocation.text(launcher) !== launcher) rmSync(to);
}

async function copyFolder(from: string, to: string, furnishing: Furnishing): Promise<void> {
  const folder = basename(to);
  mkdirSync(to, { recursive: true });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const { name } = entry;
    const [source, path] = [join(from, name), join(to, name)];
    if (folder === 'node_modules' ? CACHE.test(name) : folder === 'site-packages' && name === '__pycache__') continue;
    if (entry.isSymbolicLink()) {
      const target = realPath(source);
      const moved = furnishing.relocation.path(target);
      link(moved === undefined ? target : relative(to, moved) || '.', path, target);
    } else if (!furnishing.isSealed && NATIVE_LIBRARY.test(name) && entry.isFile() && statSync(source).size > SMALL)
      link(source, path);
    else if (entry.isFile()) copyFile(source, path, furnishing, NAMING_FOLDER.test(folder) || NAMING_FILE.test(name));
    else if (!entry.isDirectory()) continue;
    else if (!furnishing.isSealed && PACKAGES_FOLDER.test(folder) && !/^(@|\.bin$)/.test(name)) link(source, path);
    else await copyFolder(source, path, furnishing);
  }
}

/** Whatever names the folder leads to its copy from now on. */
export function addInstalled(from: string, to: string, furnishing: Furnishing): Promise<void> {
  furnishing.relocation.add(realPath(from), to);
  return copyFolder(realPath(from), to, furnishing);
}

function isSettingsFile(file: string): boolean {
  const { size, mode } = statSync(file);
  if (basename(file).startsWith('.pnp.')) return true;
  if (size > SMALL || OUTPUT.test(basename(file))) return false;
  if (COMPILED.test(file) && SOURCES.some((ending) => existsSync(file.replace(COMPILED, ending)))) return false;
  const isProgram = (mode & 0o100) !== 0 && readFileSync(file).includes(0);
  return !isProgram;
}

/** Adds those of the checkout at `top` that the copy lacks, and returns their paths. */
export async function addIgnored(top: string, copy: string, furnishing: Furnishing): Promise<string[]> {
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = fields(await mustGit(top, [...listing, '-x', 'node_modules', '-x', '.venv']));
  const added: string[] = [];
  for (const path of ignored.map((entry) => decode(entry).replace(/\/$/, ''))) {
    const [from, to] = [realPath(join(top, path)), join(copy, path)];
    const stats = statOf(from);
    if (!stats || statOf(to) || !existsSync(dirname(to)) || added.some((one) => path.startsWith(`${one}/`))) continue;
    if (stats.isFile() && isSettingsFile(from)) copyFile(from, to, furnishing, true);
    else if (!stats.isDirectory()) continue;
    else if (basename(path) === 'node_modules' || isPythonEnvironment(from)) await addInstalled(from, to, furnishing);
    else if (!TOOL_FOLDER.test(path) && !SETTINGS_FOLDER.test(path)) continue;
    else if (furnishing.isSealed) await addInstalled(from, to, furnishing);
    else link(from, to);
    added.push(path);
  }
  return added;
}
