// What can be claimed, and how it is read from what an agent writes.

import { existsSync, statSync } from 'node:fs';
import { extname, isAbsolute, posix, resolve } from 'node:path';
import { expand } from 'brace-expansion';
import { BadInput } from '../../base/errors.js';
import { absolutePath, isWithin, realPath, slashedRelative } from '../../base/paths.js';
import { fold, quote, visible } from '../../base/text.js';
import { checkoutWithin } from '../../git/checkout.js';
import type { Resource } from '../../store/claims.js';
import { checkShortText, LIMITS } from '../limits.js';
import { inCheckout, type Place } from '../rooms/places.js';

const NAME = /^(?!file:\/\/)[a-z]{2,}:/;

const FILE_EXTENSIONS =
  `astro bat c cc cfg cjs clj conf cpp cs css csv cts dart ex exs gif go gradle graphql h hpp hs htm html
  ico ini ipynb java jpeg jpg js json jsonc jsx kt less lock log lua md mdx mjs mts pdf php png prisma proto ps1 py r rb rs rst
  scala scss sh snap sql svelte svg swift tf toml ts tsx txt vue webp xml yaml yml zig`.split(/\s+/);

/** A path relative to the room's root, as all worktrees know it, and that root in the worktree that it lies in. It may lie anywhere in the repository. */
export function inRoom(place: Place, absolute: string): { path: string; root: string } | undefined {
  const { checkout } = place;
  // A link that leads out of the project is still a file of the project.
  for (const path of [realPath(absolute), resolve(absolute)]) {
    const worktree =
      checkout && (checkoutWithin(checkout.repository, path) ?? (isWithin(checkout.top, path) ? checkout : undefined));
    const { root } = worktree ? inCheckout(place, worktree) : place;
    if (worktree || isWithin(root, path)) return { path: slashedRelative(root, path), root };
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

/** Resolves a remote agent's path without the disk. Its system may not be ours, so both slashes count, and `~` is not expanded. */
function findRemote({ root }: Place, given: string): Found {
  const text = given.replaceAll('\\', '/');
  const absolute = resolve(root, text);
  const foreign = /^(~($|\/)|file:)/i.test(text) || (/^[a-z]:\//i.test(text) && !isAbsolute(text));
  if (foreign || !isWithin(root, absolute)) return undefined;
  const path = slashedRelative(root, absolute);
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

/** The same resource, for one whose paths are relative to `to` where they were relative to `from`. Both have forward slashes. */
export function rebase(resource: Resource, from: string, to: string): Resource {
  const { kind, label, pattern } = resource;
  if (kind === 'name' || from === to) return { kind, label, pattern };
  return pathResource(posix.relative(posix.resolve('/', to), posix.resolve('/', from, label)), kind);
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
      `${argument}: ${quote(given)} is outside the project ${visible(place.checkout?.top ?? place.root)}.`,
      'Give a path inside it.',
      { argument },
    );
  const asFolder = /[/\\]$/.test(given);
  if (found.path.includes('*')) return pathResource(asFolder ? `${found.path}/**` : found.path, 'glob');
  return pathResource(found.path, asFolder || found.path === '' || found.folder ? 'folder' : 'file');
}

/** `a.{ts,tsx}` stands for two resources, unless a file has that very name. */
function expandBraces(place: Place, text: string, argument: string): string[] {
  const hasChoice = /\{.*(,|\.\.).*\}/s.test(checkShortText(argument, text));
  if (!place.remote && text.includes('{') && existsSync(resolve(place.directory, text))) return [text];
  // A name such as {id}.ts is a real one in some frameworks, but `*.{ts}` is a list of one.
  if (!hasChoice) return [text.replace(/\*\.\{(\w+)\}$/, '*.$1')];
  const tight = text.replace(/\{[^{}]*\}/g, (choices) => choices.replace(/ *, */g, ','));
  // The library takes a backslash for an escape and leaves `${…}` alone. In a path both are ordinary characters.
  const escaped = tight.replace(/[\\$]/g, (char) => (char === '$' ? '\0d' : '\0b'));
  const all = expand(escaped, { max: LIMITS.resources + 1 });
  if (all.length > LIMITS.resources) {
    throw new BadInput(
      `${argument}: ${quote(text)} expands to more than ${LIMITS.resources} entries, the limit.`,
      'Claim a folder or a glob instead.',
      { argument },
    );
  }
  return (all.length > 0 ? all : ['']).map((one) => one.replaceAll('\0d', '$').replaceAll('\0b', '\\'));
}

function outsideBraces(text: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const char of text) {
    depth += Number(char === '{') - Number(char === '}' && depth > 0);
    if (char === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += char;
  }
  return parts;
}

/** `a.ts, b.ts` is two resources, unless a file has that very name. Commas in braces separate choices. */
function splitList(place: Place, text: string, argument: string): string[] {
  const isOne =
    !checkShortText(argument, text).includes(',') || (!place.remote && existsSync(resolve(place.directory, text)));
  const parts = isOne
    ? []
    : outsideBraces(text)
        .map((part) => part.trim())
        .filter(Boolean);
  // A name may hold a comma, and so may a file that does not exist yet: `report, final.txt`.
  const looksListed =
    parts.length > 1 &&
    parts.every(
      (part) =>
        NAME.test(part) || /[./\\*]/.test(part) || (!place.remote && existsSync(resolve(place.directory, part))),
    );
  return looksListed ? parts : [text];
}

export function parseResources(place: Place, written: string[], argument = 'resources'): Resource[] {
  const given =
    written.length > LIMITS.resources
      ? written
      : written
          .flatMap((text) => splitList(place, text, argument))
          .flatMap((text) => expandBraces(place, text, argument));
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
