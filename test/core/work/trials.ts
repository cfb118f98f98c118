import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Tries a shell's line with these authors' work, or with nobody's. */
export const trying =
  (world, cwd = world.project) =>
  (names, line) => {
    const whose = names.length > 0 ? names.flatMap((name) => ['--agent', name]) : ['--base'];
    return world.run(['try', ...whose, '--', 'sh', '-c', line], { cwd });
  };

/** Everything below a folder, `.git` and ignored files too, each with its content's digest. */
export function fingerprint(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return [path, ...fingerprint(path)];
    const content = entry.isSymbolicLink() ? readlinkSync(path) : readFileSync(path);
    return `${path} ${createHash('sha1').update(content).digest('hex')}`;
  });
}
