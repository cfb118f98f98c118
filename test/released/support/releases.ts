import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The oldest first. Add the full id of a commit when it is released. */
const COMMITS = ['4aa2ca0dff3de13e88e7959b33d1090d9916ac60', 'b4b3d37e1d01f856e6d98ce99ca417527cf00a7c'];

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

export const RELEASES = COMMITS.map((commit) => ({
  commit,
  name: commit.slice(0, 7),
  folder: join(CHECKOUT, 'node_modules', '.cache', 'released', commit),
}));

export const releaseNamed = (name) => RELEASES.find((release) => release.name === name);

/** For what came with the release of that name. */
export const releasesSince = (name) => RELEASES.slice(RELEASES.indexOf(releaseNamed(name)));
