// What can be claimed, and when two such things conflict.
import { existsSync, statSync } from 'node:fs';
import { extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { BadInput } from '../../base/errors.js';
import { absolutePath, isWithin, realPath } from '../../base/paths.js';
import { fold, quote, visible } from '../../base/text.js';
import { worktreeTops } from '../../git/checkout.js';
import type { Resource } from '../../store/claims.js';
import { checkShortText, LIMITS } from '../limits.js';
import type { Place } from '../rooms/places.js';
import { globTokens, intersect } from './globs.js';

const NAME = /^(?!file:\/\/)[a-z]{2,}:/;

const FILE_EXTENSIONS =
  `astro bat c cc cfg cjs clj conf cpp cs css csv cts dart ex exs gif go gradle graphql h hpp hs htm html
  ico ini ipynb java jpeg jpg js json jsonc jsx kt less lock log lua md mdx mjs mts pdf php png prisma proto ps1 py r rb rs rst
  scala scss sh snap sql svelte svg swift tf toml ts tsx txt vue webp xml yaml yml zig`.split(/\s+/);

/** A path as all worktrees know it, and the room's root in the worktree that it lies in. */
export function inRoom(place: Place, absolute: string): { path: string; root: string } | undefined {
  const { checkout } = place;
  const roots = checkout
    ? worktreeTops(checkout).map((top) => join(top, relative(checkout.top, place.root)))
    : [place.root];
  // A link that leads out of the project is still a file of the project.
  for (const path of [realPath(absolute), resolve(absolute)]) {
    // The longest, because a worktree may lie inside the main one.
    const [root] = roots.filter((folder) => isWithin(folder, path)).sort((a, b) => b.length - a.length);
    if (root !== undefined) return { path: relative(root, path).split(sep).join('/').normalize(), root };
  }
  return undefined;
}

/** When in doubt it is a folder, which conflicts with more. */
function looksLikeFolder(path: string): boolean {
  return !FILE_EXTENSIONS.includes(extname(path).slice(1).toLowerCase());
}

function isFolder(absolute: string): boolean {
  try {
    return statSync(absolute).isDirectory();
  } catch {
    return looksLikeFolder(absolute);
  }
}

type Found = { path: string; folder: boolean } | undefined;

function findOnDisk(place: Place, given: string): Found {
  const absolute = absolutePath(given, place.directory);
  const found = inRoom(place, absolute);
  return found && { path: found.path, folder: isFolder(absolute) };
}

/** By the text alone. The agent's system may not be ours, so either slash divides, and its home is unknown. */
function findRemote({ root }: Place, given: string): Found {
  const text = given.replaceAll('\\', '/');
  const absolute = resolve(root, text);
  const foreign = /^(~($|\/)|file:)/i.test(text) || (/^[a-z]:\//i.test(text) && !isAbsolute(text));
  if (foreign || !isWithin(root, absolute)) return undefined;
  const path = relative(root, absolute).split(sep).join('/').normalize();
  return { path, folder: looksLikeFolder(path) };
}

/** Letter case is ignored everywhere, since agents of one room may be on different file systems. */
function pathResource(path: string, kind: Resource['kind']): Resource {
  return {
    kind,
    label: path === '' ? '.' : NAME.test(path) ? `./${path}` : path,
    pattern: path === '' ? '' : `/${fold(path)}`,
  };
}

export function fileResource(path: string): Resource {
  return pathResource(path, 'file');
}

function parseResource(place: Place, text: string, argument: string): Resource {
  const given =
    checkShortText(argument, text).trim() && !place.remote && existsSync(resolve(place.directory, text))
      ? text
      : text.trim();
  if (given === '')
    throw new BadInput(`${argument} holds a blank entry.`, 'Name a file, folder, glob or kind:name.', { argument });
  const wildcards = given.match(/\*+/g)?.length ?? 0;
  if (wildcards > LIMITS.wildcards) {
    throw new BadInput(
      `${argument}: ${quote(given)} has ${wildcards} wildcards, and the limit is ${LIMITS.wildcards}.`,
      'Claim its folder instead.',
      { argument },
    );
  }
  if (/^file:(?!\/\/)/.test(given))
    throw new BadInput(`${argument}: ${quote(given)} would protect no file.`, 'Give the path alone.', { argument });
  if (!NAME.test(given) && NAME.test(given.toLowerCase())) {
    throw new BadInput(
      `${argument}: write the kind of ${quote(given)} in lower case, or put ./ before it if it is a file.`,
      '',
      { argument },
    );
  }
  if (NAME.test(given)) {
    const label = given.trim().replace(/:\s+/, ':').normalize();
    if (/^[a-z]+:$/.test(label))
      throw new BadInput(`${argument}: ${quote(given)} has no name after its kind.`, 'Write it like task:login.', {
        argument,
      });
    return { kind: 'name', label, pattern: fold(label) };
  }
  if (/\*.*[/\\]\.\.([/\\]|$)/s.test(given))
    throw new BadInput(`${argument}: ${quote(given)} has .. after a wildcard.`, 'Write it without.', { argument });
  const found = (place.remote ? findRemote : findOnDisk)(place, given);
  if (!found && place.remote)
    throw new BadInput(
      `${argument}: ${quote(given)} is outside the project.`,
      'Give a path relative to its top folder.',
      { argument },
    );
  if (!found)
    throw new BadInput(
      `${argument}: ${quote(given)} is outside the project ${visible(place.root)}.`,
      'Give a path inside it.',
      { argument },
    );
  const asFolder = /[/\\]$/.test(given);
  if (found.path.includes('*')) return pathResource(asFolder ? `${found.path}/**` : found.path, 'glob');
  return pathResource(found.path, asFolder || found.path === '' || found.folder ? 'folder' : 'file');
}

export function parseResources(place: Place, given: string[], argument = 'resources'): Resource[] {
  if (given.length > LIMITS.resources) {
    throw new BadInput(
      `${argument} has ${given.length} entries, and the limit is ${LIMITS.resources}.`,
      'Claim a folder or a glob instead.',
      { argument },
    );
  }
  const resources = given.map((text) => parseResource(place, text, argument));
  return [...new Map(resources.map((resource) => [resource.pattern, resource])).values()];
}

/** The part before the first wildcard. */
function stem({ kind, pattern }: Resource): string {
  return kind === 'file' || kind === 'folder' ? pattern : (pattern.split('*', 1)[0] ?? '');
}

/** A piece that every path which the resource covers contains. The store uses it to pass over most claims. */
export function needleOf(resource: Resource): string {
  if (resource.kind !== 'glob') return resource.pattern;
  // Slashes beside ** can vanish. The last long piece tends to be the one that sets a pattern apart.
  const pieces = resource.pattern.split(/\/?\*+\/?/);
  return pieces.reduce((best, piece) => (piece.length >= best.length ? piece : best));
}

function shapes({ kind, pattern }: Resource): ReturnType<typeof globTokens>[] {
  if (kind === 'file') return [[...pattern]];
  if (kind === 'folder') return [[...pattern], [...pattern, ...globTokens('/**', false)]];
  return [globTokens(pattern, kind === 'name')];
}

export function conflicts(a: Resource, b: Resource): boolean {
  if ((a.kind === 'name') !== (b.kind === 'name')) return false;
  const [stemA, stemB] = [stem(a), stem(b)];
  if (!stemA.startsWith(stemB) && !stemB.startsWith(stemA)) return false;
  // What was taken for a file is a folder after all if the other names something inside it.
  if ((a.kind === 'file' && stemB.startsWith(`${stemA}/`)) || (b.kind === 'file' && stemA.startsWith(`${stemB}/`)))
    return true;
  return shapes(a).some((one) => shapes(b).some((other) => intersect(one, other)));
}
