// npx, pnpm dlx and bunx run a package from a cache that gets cleared, so no client's entry may point into one.

import { join, resolve } from 'node:path';
import { name } from '../../package.json';
import { Refusal } from '../base/errors.js';
import { isRecord, parseJson, peek } from '../base/files.js';
import { shellWord } from '../base/quoting.js';

/** Each matches a program's path up to the folder in which the runner has installed it. */
const CACHES = {
  npx: /^.*\/_npx\/[\da-f]+(?=\/node_modules\/)/,
  'pnpm dlx': /^.*\/pnpm(?:-cache)?\/dlx\/[^/]+\/[^/]+(?=\/node_modules\/)/,
  bunx: /^.*\/bunx-\d+-.*?(?=\/node_modules\/)/,
};

/** Where the package came from, if that is an address or a file. One with a password or token is not repeated. */
function recordedAddress(folder: string): string | undefined {
  const manifest = parseJson(peek(join(folder, 'package.json')));
  const address = isRecord(manifest) && isRecord(manifest.dependencies) && manifest.dependencies[name];
  if (typeof address !== 'string' || /https?:\/\/[^/]*@/.test(address)) return undefined;
  if (address.startsWith('file:')) return resolve(folder, address.slice('file:'.length));
  return /^(git|https?:|bitbucket:)/.test(address) ? address : undefined;
}

/** `npm install -g` fails on the git address of a package that has a build step, so the package is packed first. */
export function installLine(address: string): string {
  return `npm install -g "./$(npm pack --silent ${shellWord(address)})"`;
}

/** Undefined if the program is in no runner's cache. */
export function wouldNotLast(program: string): Refusal | undefined {
  for (const [runner, cache] of Object.entries(CACHES)) {
    const folder = cache.exec(program.replaceAll('\\', '/'))?.[0];
    if (!folder) continue;
    const address = recordedAddress(folder);
    return new Refusal(
      'unavailable',
      `This copy runs from the cache of ${runner}, so a setup would not last. Nothing was changed.`,
      `Install it for good${address ? '' : ', with its git address for GIT_URL'}, then run setup again:\n  ${installLine(address ?? 'GIT_URL')}`,
    );
  }
  return undefined;
}
