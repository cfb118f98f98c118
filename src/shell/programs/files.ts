// Programs that make, copy, move and remove files.
import { basename, dirname, join } from 'node:path';
import { isWithin, upwards } from '../../base/paths.js';
import { type Options, readOptions } from '../options.js';
import { type Call, changer, DONE, FAILED, type Outcome, type Program, UNSURE } from '../program.js';
import { remove } from '../removal.js';
import { MOST_WRITES, type Scene } from '../scene.js';
import { commandLine, isKnown } from '../unknown.js';

function makeFolders({ disk }: Scene, path: string): void {
  for (const folder of [...upwards(path)].reverse()) if (!disk.kind(folder)) disk.set(folder, 'folder');
}

async function rm({ args, scene, shell }: Call): Promise<Outcome> {
  const options = readOptions(args, 'f|force r|R|recursive d|dir v|verbose one-file-system preserve-root');
  if (!options) return UNSURE;
  const { disk } = scene;
  let ok: boolean | undefined = true;
  const paths = options.operands.flatMap((name) => {
    const path = disk.locate(shell.cwd, name);
    const kind = disk.kind(path);
    const isRefused = /(^|\/)\.\.?\/?$/.test(name) || dirname(path) === path;
    if (kind && (kind !== 'folder' || (options.has('recursive') && !isRefused))) return path;
    if (ok !== false && (kind || !options.has('force')))
      ok = !isKnown(path) || scene.unsure || options.has('dir') ? undefined : false;
    return [];
  });
  await remove(scene, paths, (own) => commandLine(['rm', '--', ...own.map((path) => scene.spell(path))]));
  return { ok, output: '' };
}

interface Transfer {
  from: string;
  to: string;
}

/** Where each source ends up. Nothing if the command would be refused. */
export function transfersOf({ disk }: Scene, cwd: string, options: Options): Transfer[] | undefined {
  const sources = [...options.operands];
  const last = options.value('target-directory') ?? sources.pop();
  if (last === undefined || sources.length === 0) return undefined;
  const folder = disk.target(cwd, last);
  const goesInside = disk.kind(folder) === 'folder' && !options.has('no-target-directory');
  if (!isKnown(folder)) return sources.map((name) => ({ from: disk.locate(cwd, name), to: folder }));
  if (!goesInside && (sources.length > 1 || disk.kind(dirname(folder)) !== 'folder')) return undefined;
  return sources.flatMap((name) => {
    const [from, to] = [disk.locate(cwd, name), goesInside ? join(folder, basename(name)) : disk.locate(cwd, last)];
    const isFolder = disk.kind(from) === 'folder';
    if (isKnown(from) && isWithin(from, to)) return [];
    if (disk.kind(to) ? isFolder !== (disk.kind(to) === 'folder') : !goesInside && !isFolder && last.endsWith('/'))
      return [];
    return { from, to };
  });
}

function copy(scene: Scene, { from, to }: Transfer, keepsExisting: boolean): void {
  const { disk } = scene;
  if (!isKnown(to)) return;
  const isFolder = disk.kind(from) === 'folder';
  const files = isFolder ? disk.files(from, MOST_WRITES).map((file) => to + file.slice(from.length)) : [to];
  if (isFolder) for (const folder of new Set([to, ...files.map(dirname)])) makeFolders(scene, folder);
  scene.write(keepsExisting ? files.filter((file) => !disk.kind(file)) : files, true);
}

/** A source that is not there now may be made by an earlier program that we do not know. */
const mayExist = (scene: Scene, path: string): boolean => !isKnown(path) || scene.unsure || !!scene.disk.kind(path);

const COMMON_OPTIONS = 'f|force v|verbose n|no-clobber t|target-directory= T|no-target-directory';

function cp({ args, scene, shell }: Call): Outcome {
  const options = readOptions(args, `${COMMON_OPTIONS} r|R|recursive a|archive p preserve? L P d`);
  if (!options) return UNSURE;
  const transfers = (transfersOf(scene, shell.cwd, options) ?? []).filter(
    ({ from }) => mayExist(scene, from) && (scene.disk.kind(from) !== 'folder' || options.has('recursive', 'archive')),
  );
  for (const transfer of transfers) copy(scene, transfer, options.has('no-clobber'));
  return transfers.length > 0 ? DONE : scene.unsure ? UNSURE : FAILED;
}

async function mv({ args, scene, shell }: Call): Promise<Outcome> {
  const options = readOptions(args, COMMON_OPTIONS);
  if (!options) return UNSURE;
  const { disk } = scene;
  const transfers = (transfersOf(scene, shell.cwd, options) ?? []).filter(
    ({ from, to }) =>
      mayExist(scene, from) && disk.list(to).length === 0 && !(options.has('no-clobber') && disk.kind(to)),
  );
  const sources = transfers.flatMap(({ from }) => (disk.kind(from) ? from : []));
  const first = scene.effects.length;
  for (const transfer of transfers) copy(scene, transfer, false);
  const arrivals = scene.effects.splice(first);
  await remove(scene, sources, (own) => moveOffer(scene, ['mv'], transfers, own));
  scene.effects.push(...arrivals);
  return transfers.length > 0 ? DONE : scene.unsure || options.has('no-clobber') ? UNSURE : FAILED;
}

/** Only for files that were named themselves: moving a part of a folder is not what was meant. */
export function moveOffer(scene: Scene, program: string[], transfers: Transfer[], own: string[]): string | undefined {
  const lines = own.map((path) => {
    const to = transfers.find(({ from }) => from === path)?.to;
    return to && isKnown(to) ? commandLine([...program, '--', scene.spell(path), scene.spell(to)]) : undefined;
  });
  return lines.every(Boolean) ? lines.join(' && ') : undefined;
}

export const FILE_TOOLS: Record<string, Program> = {
  rm: changer(rm),
  unlink: changer(rm),
  cp: changer(cp),
  mv: changer(mv),
  mkdir: {
    nature: () => 'unknown',
    predict({ args, scene, shell }) {
      const names = readOptions(args, 'p|parents v|verbose m|mode=')?.operands ?? [];
      for (const path of names.map((name) => scene.disk.locate(shell.cwd, name)).filter(isKnown))
        makeFolders(scene, path);
      return args.includes('-p') ? DONE : UNSURE;
    },
  },
};
