import { chmodSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { attempt, errorText, Refusal } from './errors.js';
import { realPath } from './paths.js';
import { visible } from './text.js';

/**
 * Writes a file whole or not at all. A symlink stays a link and the mode is kept; a new file is the owner's alone.
 * With `flush` that holds through a power cut too, at the cost of waiting for the disk.
 * write-file-atomic is no substitute: on a full disk it puts the part that fitted in the file's place, and reports nothing.
 */
export function replaceFile(file: string, content: string | Uint8Array, { flush = false } = {}): void {
  const target = realPath(resolve(file));
  const draft = `${target}.${process.pid}.tmp`;
  try {
    const mode = statSync(target, { throwIfNoEntry: false })?.mode;
    writeFileSync(draft, content, { mode: 0o600, flush });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, target);
  } catch (cause) {
    attempt(() => rmSync(draft, { force: true }));
    const reason = errorText(cause).split(',')[0];
    throw new Refusal(
      'bad-file',
      visible(`Cannot write ${file} (${reason}).`),
      'Check that its folder exists, may be written to and has space.',
      { cause },
    );
  }
}
