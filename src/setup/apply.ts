import { accessSync, constants, lstatSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile } from '../base/replace-file.js';
import { about, readText } from './client-file.js';
import type { Ledger } from './ledger.js';
import type { FileChange } from './plan.js';

/** Replacing a file needs only its folder, and would get round a read-only mode or cut a link. */
function checkWritable({ file, before }: FileChange): void {
  if (readText(file) !== before) throw new Error('another program is changing it');
  if (before === undefined) {
    if (lstatSync(file, { throwIfNoEntry: false })) throw new Error('it is a link to a file that does not exist');
    return;
  }
  try {
    accessSync(file, constants.W_OK);
  } catch (cause) {
    throw new Error('it is read-only', { cause });
  }
}

function put(file: string, text: string | undefined, ledger: Ledger): void {
  if (text === undefined) {
    rmSync(file, { force: true });
    ledger.tidy(dirname(file));
  } else {
    ledger.makeFolder(dirname(file));
    replaceFile(file, text, { flush: true });
  }
}

/** Writes all of one client's changes, or none. */
export function apply(changes: FileChange[], ledger: Ledger): void {
  for (const change of changes) about(change.file, () => checkWritable(change));
  const done: FileChange[] = [];
  try {
    for (const change of changes) {
      about(change.file, () => put(change.file, change.after, ledger));
      done.push(change);
    }
  } catch (error) {
    for (const { file, before } of done.reverse()) put(file, before, ledger);
    throw error;
  }
  for (const { file, notes } of changes) ledger.keep(file, notes);
}
