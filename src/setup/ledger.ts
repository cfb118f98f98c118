// A file cannot show whether `setup` made it, or how an empty list in it was written. `--remove` looks that up here.

import { existsSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord, peek } from '../base/files.js';
import { upwards } from '../base/paths.js';
import { replaceFile } from '../base/replace-file.js';
import { objectOf } from '../clients/common.js';

/** What one file had before `setup` added to it. */
export type Notes = Record<string, string>;

const isText = (value: unknown): value is string => typeof value === 'string';

export class Ledger {
  private readonly file: string;
  private readonly notes: Record<string, unknown>;
  private folders: string[];

  constructor(private readonly home: string) {
    this.file = join(home, 'setup.json');
    // Without notes `--remove` still takes every entry out. It only tidies less exactly.
    const { notes, folders } = objectOf(peek(this.file)) ?? {};
    this.notes = isRecord(notes) ? notes : {};
    this.folders = Array.isArray(folders) ? folders.filter(isText) : [];
  }

  notesOn(file: string): Notes {
    const notes = this.notes[file];
    const entries = Object.entries(isRecord(notes) ? notes : {});
    return Object.fromEntries(entries.flatMap(([key, value]) => (isText(value) ? [[key, value]] : [])));
  }

  keep(file: string, notes: Notes): void {
    if (Object.keys(notes).length > 0) this.notes[file] = notes;
    else delete this.notes[file];
  }

  makeFolder(folder: string, mode?: number): void {
    const missing = [...upwards(folder)].filter((each) => !existsSync(each));
    mkdirSync(folder, { recursive: true, mode });
    this.folders = [...new Set([...this.folders, ...missing])];
  }

  /** Removes a folder and those above it, as far as `setup` made them and they are empty. */
  tidy(folder: string): void {
    for (const each of upwards(folder)) {
      if (!this.folders.includes(each)) return;
      try {
        rmdirSync(each);
      } catch {
        if (existsSync(each)) return;
      }
      this.folders = this.folders.filter((other) => other !== each);
    }
  }

  save(): void {
    const ownFolders = [...upwards(this.home)];
    if (Object.keys(this.notes).length === 0 && this.folders.every((folder) => ownFolders.includes(folder))) {
      if (existsSync(this.file)) rmSync(this.file);
      this.tidy(this.home);
      return;
    }
    this.makeFolder(this.home, 0o700);
    const text = `${JSON.stringify({ notes: this.notes, folders: this.folders }, null, 2)}\n`;
    if (text !== peek(this.file)) replaceFile(this.file, text);
  }
}
