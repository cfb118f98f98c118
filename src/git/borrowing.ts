import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/errors.js';

/** As git reads it in a list of folders or a file of settings. */
export const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** Lets a temporary repository read another's history, and any further folders of objects. */
export function borrowHistory(gitDir: string, repository: string, further: string[] = []): void {
  for (const folder of ['objects/info', 'info']) mkdirSync(join(gitDir, folder), { recursive: true });
  // Git's libraries, which a build may use, do not all read quotes here.
  const lines = [join(repository, 'objects'), ...further].map((path) => (path.includes('\n') ? quoted(path) : path));
  writeFileSync(join(gitDir, 'objects/info/alternates'), `${lines.join('\n')}\n`);
  for (const name of ['shallow', 'info/exclude', 'info/attributes'])
    attempt(() => copyFileSync(join(repository, name), join(gitDir, name)));
}
