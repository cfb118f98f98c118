// Which paths of a scratch copy stand for which outside it, and the rewriting of text that names those.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isWithin, realPath, upwards } from '../base/paths.js';
import { type Checkout, worktreeTops } from './checkout.js';

const ABSOLUTE_PATH = /(?<![\w./~}-])\/(?!\/|dev\/|proc\/)[^\s"'`:;,()]{1,1000}/g;
const SPELLINGS: ((path: string) => string)[] = [
  (path) => path,
  (path) => path.replaceAll('\\', '/'),
  (path) => path.replaceAll('\\', '\\\\'),
  (path) => encodeURI(path.replaceAll('\\', '/')),
];

export class Relocation {
  /** The longest first, since a worktree may lie inside another. */
  readonly moves: [from: string, to: string][] = [];
  readonly #checked = new Map<string, boolean>();

  /** Every worktree leads to the copy, because one may use what was installed in another. */
  constructor(checkout: Checkout, copy: string) {
    for (const top of worktreeTops(checkout)) if (existsSync(join(top, '.git'))) this.add(realPath(top), copy);
  }

  add(from: string, to: string): void {
    this.moves.push([from, to]);
    this.moves.sort(([a], [b]) => b.length - a.length);
  }

  /** For a path whose links are resolved. Undefined if the copy has nothing in its place. */
  path(real: string): string | undefined {
    const move = this.moves.find(([from]) => isWithin(from, real));
    return move && join(move[1], relative(move[0], real));
  }

  /** Learns of a link by which this path leads into the checkout, as `/tmp` does to `/private/tmp`. */
  #followLinks(path: string): void {
    for (const start of [...upwards(path)].reverse()) {
      if (!this.#checked.has(start)) {
        const isOpen = existsSync(start) && this.path(start) === undefined;
        const to = isOpen ? this.path(realPath(start)) : undefined;
        if (to !== undefined) this.add(start, to);
        this.#checked.set(start, isOpen && to === undefined);
      }
      if (!this.#checked.get(start)) return;
    }
  }

  text(text: string): string {
    for (const [path] of text.matchAll(ABSOLUTE_PATH)) this.#followLinks(path);
    const spelt = new Map<string, string>();
    for (const [from, to] of this.moves)
      for (const spell of SPELLINGS)
        if (text.includes(spell(from)) && !spelt.has(spell(from))) spelt.set(spell(from), spell(to));
    if (spelt.size === 0) return text;
    const paths = [...spelt.keys()].map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
    const pattern = new RegExp(`(?<=^|[^\\w.~}-]|-[IL])(?:${paths})(?=$|[/\\\\\\s"'\`:;,)\\]])`, 'g');
    return text.replace(pattern, (path) => spelt.get(path) ?? path);
  }
}
