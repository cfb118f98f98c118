import { isDeepStrictEqual } from 'node:util';
import { attempt } from '../../base/errors.js';
import { isRecord } from '../../base/files.js';

export type Path = (string | number)[];

/** Edits of a config file's text that leave every other byte alone. */
export interface Format {
  /** Throws if the text is not valid, saying where. */
  parse(text: string): unknown;
  /** The path's parent exists, or is made. An index one past a list's end appends. */
  set(text: string, path: Path, value: unknown): string;
  remove(text: string, path: Path): string;
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) => (Array.isArray(value) ? value[Number(key)] : isRecord(value) ? value[key] : undefined),
    root,
  );
}

/** A copy with the value at a path replaced, or left out if it is undefined. */
export function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const child = withValue(valueAt(root, [key]), rest, value);
  if (typeof key === 'number') {
    return (Array.isArray(root) ? root : []).toSpliced(key, 1, ...(child === undefined ? [] : [child]));
  }
  const copy = { ...(isRecord(root) ? root : {}), [key]: child };
  if (child === undefined) delete copy[key];
  return copy;
}

export function lineEnding(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

/** A config file's text and what it means. An edit is taken only if the new text means what was intended. */
export class Document {
  private value: unknown;

  constructor(
    private readonly format: Format,
    public text: string,
  ) {
    this.value = format.parse(text);
  }

  get(path: Path): unknown {
    return valueAt(this.value, path);
  }

  /** Objects are changed key by key, so that comments inside them stay. */
  set(path: Path, value: unknown): void {
    const old = this.get(path);
    if (isDeepStrictEqual(old, value)) return;
    if (isRecord(old) && isRecord(value)) {
      for (const key of new Set([...Object.keys(value), ...Object.keys(old)])) this.set([...path, key], value[key]);
    } else if (value === undefined) {
      this.remove(path);
    } else {
      this.checkParents(path);
      this.take(this.format.set(this.text, path, value), path, value);
    }
  }

  remove(path: Path): void {
    if (this.get(path) !== undefined) this.take(this.format.remove(this.text, path), path, undefined);
  }

  /** The list at a path, which is empty if nothing is there. */
  list(path: Path): unknown[] {
    const value = this.get(path);
    return Array.isArray(value) ? value : [];
  }

  private checkParents(path: Path): void {
    for (const [depth, key] of path.entries()) {
      const parent = this.get(path.slice(0, depth));
      const inList = typeof key === 'number';
      if (parent === undefined || (inList ? Array.isArray(parent) : isRecord(parent))) continue;
      throw new Error(`"${path.slice(0, depth).join('.')}" is not ${inList ? 'a list' : 'an object'}`);
    }
  }

  private take(text: string, path: Path, value: unknown): void {
    const unsafe = new Error(`"${path.join('.')}" is written in a way that cannot be edited safely`);
    const actual = attempt(() => this.format.parse(text));
    if (actual === undefined) throw unsafe;
    // A TOML table that has no header of its own goes with its last key.
    let parent = path.slice(0, -1);
    let intended = withValue(this.value, path, value);
    while (valueAt(actual, parent) === undefined && isDeepStrictEqual(valueAt(intended, parent), {})) {
      intended = withValue(intended, parent, undefined);
      parent = parent.slice(0, -1);
    }
    if (!isDeepStrictEqual(actual, intended)) throw unsafe;
    this.text = text;
    this.value = actual;
  }
}
