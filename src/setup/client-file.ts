import { lstatSync, readFileSync, statSync } from 'node:fs';
import { errorText, Refusal } from '../base/errors.js';
import { isMissing } from '../base/files.js';
import { visible } from '../base/text.js';
import type { Leniency } from '../clients/client-setup.js';
import { Document, lineEnding, type Path } from './formats/document.js';
import { checkReadable, emptyInside, isBlank, json, withInside } from './formats/jsonc.js';
import { toml } from './formats/toml.js';
import type { Notes } from './ledger.js';

const BOM = '\ufeff';
/** The note that holds the whole text of a file that had no settings in it. */
const BLANK = 'blank';

/** Runs work on a file, and names the file in whatever goes wrong. */
export function about<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
    throw new Refusal(
      'bad-file',
      visible(`Cannot use ${file}: ${errorText(cause)}.`),
      'Mend it, then run setup again.',
      { cause },
    );
  }
}

/** A file's exact text, with any BOM, or undefined if there is no such file. */
export function readText(file: string): string | undefined {
  let bytes: Buffer;
  try {
    if (!statSync(file).isFile()) throw new Error('it is not a file');
    bytes = readFileSync(file);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
  const text = bytes.toString();
  if (text.includes('\0') || !bytes.equals(Buffer.from(text))) throw new Error('it is not UTF-8 text');
  return text;
}

/** A client's JSON or TOML file while it is being edited in memory. */
export class ConfigFile {
  readonly before: string | undefined;
  private readonly isJson: boolean;
  private readonly bom: string;
  private readonly body: string;
  private readonly start: string;
  document: Document;

  constructor(
    readonly path: string,
    readonly notes: Notes = {},
  ) {
    this.before = readText(path);
    this.isJson = !path.endsWith('.toml');
    this.bom = this.before?.startsWith(BOM) ? BOM : '';
    this.body = this.before?.slice(this.bom.length) ?? '';
    this.start = this.withRoot(this.body);
    this.document = new Document(this.isJson ? json : toml, this.start);
  }

  checkReadable(leniency: Leniency): void {
    if (this.isJson) checkReadable(this.start, leniency);
  }

  /** Sets a value, and notes what was empty on the way to it. */
  add(path: Path, value: unknown): void {
    if (this.document.get(path) === undefined) {
      if (this.before !== undefined && (this.body === '' || this.body !== this.start)) this.notes[BLANK] = this.body;
      for (const parent of this.isJson ? parentsOf(path) : []) {
        const inside = emptyInside(this.document.text, parent);
        const wasThere = parent.length > 0 || this.body === this.start;
        if (inside !== undefined && wasThere) this.notes[JSON.stringify(parent)] = inside;
      }
    }
    this.document.set(path, value);
  }

  /** Removes a value, and whatever was made only to hold it. */
  take(path: Path): void {
    if (this.document.get(path) === undefined) return;
    this.document.remove(path);
    for (const parent of this.isJson ? parentsOf(path) : []) {
      const inside = emptyInside(this.document.text, parent);
      if (inside?.trim() !== '') return;
      const original = this.notes[JSON.stringify(parent)];
      if (original !== undefined || parent.length === 0) {
        const restored = original?.trim() === '' ? original : '';
        this.document = new Document(json, withInside(this.document.text, parent, restored));
        return;
      }
      this.document.remove(parent);
    }
  }

  /** The text to write, or undefined if there should be no file. */
  after(): string | undefined {
    const { text } = this.document;
    if (text === this.start) return this.before;
    const blank = this.notes[BLANK];
    if (blank !== undefined && text === this.withRoot(blank)) return this.bom + blank;
    const isBare = this.isJson ? text.trim() === '{}' && this.notes['[]'] === undefined : text === '';
    return isBare && !lstatSync(this.path).isSymbolicLink() ? undefined : this.bom + text;
  }

  private withRoot(text: string): string {
    if (!this.isJson || !isBlank(text)) return text;
    const eol = lineEnding(text);
    return `${text}${text === '' || text.endsWith('\n') ? '' : eol}{}${eol}`;
  }
}

/** Innermost first, down to the file's root. */
function parentsOf(path: Path): Path[] {
  return path.map((_, index) => path.slice(0, index)).reverse();
}
