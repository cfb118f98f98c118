// What really happened in a simulated history. Every line starts with a token that no other line has, so whoever wrote
// or removed it is known from the files alone, whatever the journal thinks.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const tokenOf = (line) => /t\d+/.exec(line)?.[0];
export const tokensIn = (text = '') => text.match(/t\d+/g) ?? [];

export class Truth {
  /** By token: who wrote it, and who took it out of HEAD's version. */
  authors = new Map();
  deleters = new Map();
  /** Tokens that came or went while another author had written the same file since the last look. */
  mixed = new Set();
  /** Each time that someone's work went, other than by an edit in place. */
  removals = [];
  /** Every write to a file, and whether it shared its stretch between two looks with another author's. */
  writes = [];
  #unseen = new Map();
  #seen = new Set();

  constructor(top) {
    this.top = top;
    this.files = this.#read();
    this.head = this.files;
  }

  #read() {
    const names = readdirSync(this.top).filter((name) => name.endsWith('.txt'));
    return new Map(names.map((name) => [name, readFileSync(join(this.top, name), 'utf8')]));
  }

  isInHead = (token) => [...this.head.values()].some((text) => tokensIn(text).includes(token));

  committed() {
    this.head = this.files;
    this.deleters.clear();
  }

  /** After `by` has done something to the files, perhaps by the `hand` of a subagent. Returns the removals that it caused. */
  acted(by, { hand = by, inPlace = false, unclear = false, bringsBack = false } = {}) {
    const [before, after] = [this.files, this.#read()];
    const caused = [];
    this.files = after;
    for (const name of new Set([...before.keys(), ...after.keys()])) {
      if (before.get(name) === after.get(name)) continue;
      const [was, is] = [tokensIn(before.get(name)), tokensIn(after.get(name))];
      const [came, went] = [is.filter((one) => !was.includes(one)), was.filter((one) => !is.includes(one))];
      // A formatter writes every line.
      const write = { hand, tokens: came.length + went.length > 0 ? [...came, ...went] : is, mixed: false };
      const stretch = [...(this.#unseen.get(name) ?? []), write];
      this.#unseen.set(name, stretch);
      this.writes.push(write);
      if (stretch.some((other) => other.hand !== hand))
        for (const other of stretch) {
          other.mixed = true;
          for (const token of other.tokens) this.mixed.add(token);
        }
      const removed = (token, owner) => caused.push({ token, owner, by, unclear, wasSeen: this.#seen.has(token) });
      for (const token of went) {
        if (!this.isInHead(token) && !inPlace) removed(token, this.authors.get(token));
        if (this.isInHead(token) && !bringsBack) this.deleters.set(token, by);
        if (this.isInHead(token)) this.#seen.delete(token);
      }
      for (const token of came) {
        if (this.isInHead(token) && this.deleters.has(token)) removed(token, this.deleters.get(token));
        if (!this.authors.has(token) && !this.isInHead(token)) this.authors.set(token, by);
        this.#seen.delete(token);
      }
    }
    if (!bringsBack) this.removals.push(...caused);
    return caused;
  }

  /** A look has seen these files. Returns the uncommitted versions among them. */
  looked(names = [...new Set([...this.files.keys(), ...this.#unseen.keys()])]) {
    for (const name of names) {
      for (const { tokens } of this.#unseen.get(name) ?? []) for (const token of tokens) this.#seen.add(token);
      this.#unseen.delete(name);
    }
    return names.flatMap((name) =>
      this.files.has(name) && this.files.get(name) !== this.head.get(name) ? this.files.get(name) : [],
    );
  }
}
