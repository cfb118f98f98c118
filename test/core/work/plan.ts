// A seeded plan of who changes what. It gives the files for any set of authors without a diff, and so says what is right.
import { range } from '../../support/test.js';
import { NAMES } from './team.js';

const REPEATED = ['}', '', '}'];

export class Plan {
  #lines = 0;

  constructor(random, { isFirstCommit, isCrlf }) {
    Object.assign(this, { random, isCrlf });
    this.order = this.shuffled([...NAMES, 'Human']);
    this.maker = isFirstCommit ? this.order[0] : undefined;
    this.texts = ['ended.txt', 'dir/unended é.txt'].map((path) => ({
      path,
      cells: this.#cells(),
      chmod: this.#anyone(),
    }));
    this.owners = Object.fromEntries(['new', 'deleted', 'renamed', 'binary'].map((kind) => [kind, this.#anyone()]));
  }

  shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(this.random.below(left.length), 1)[0]);
  }

  #anyone = () => this.random.pick(this.order);
  #line = (by) => `${by} t${++this.#lines} u${this.#lines}`;

  /** Each cell is some lines before and after one author's change. Changes touch each other. */
  #cells() {
    const cells = [];
    for (const _ of range(9)) {
      const by = this.#anyone();
      const kind = this.random.pick(['keep', 'repeat', 'insert', 'block', 'replace', 'delete']);
      const last = cells.at(-1);
      // Next to lines that are gone, no file shows whether new ones came before or after them.
      if (kind === 'keep' || (last?.after.length === 0 && kind !== 'delete')) {
        const before = [this.#line('base')];
        cells.push({ before, after: before });
      } else if (kind === 'repeat') {
        const before = [this.#line('base'), ...REPEATED, this.#line('base')];
        cells.push({ by, before, after: before.toSpliced(1 + this.random.below(3), 1) });
      } else if (kind === 'block') {
        const before = [this.#line('base'), '}'];
        cells.push({ by, before, after: [...before, '', this.#line(by), '}'] });
      } else {
        // In a new file all lines are its maker's, and to remove those is to take that one's work.
        const before = kind === 'insert' || this.maker ? [] : [this.#line('base')];
        cells.push({ by, before, after: kind === 'delete' && !this.maker ? [] : [this.#line(by)] });
      }
      if (this.maker && kind === 'repeat') cells.at(-1).after = cells.at(-1).before;
    }
    return cells;
  }

  /** By path, whether it is executable, and its content in git or on disk. */
  files(authors, isOnDisk = false) {
    const has = (name) => authors.has(name);
    const files = {};
    const put = (path, text, isExecutable = false) => {
      files[path] = {
        isExecutable,
        text: isOnDisk && this.isCrlf && text[0] !== '\0' ? text.replaceAll('\n', '\r\n') : text,
      };
    };
    const { owners, maker } = this;
    if (has(owners.new)) put('new/file.txt', 'a new file\n');
    if (!maker || has(maker))
      for (const { path, cells, chmod } of this.texts) {
        const lines = cells.flatMap(({ by, before, after }) => (has(by) ? after : before));
        put(path, ['first', ...lines].join('\n') + (path === 'ended.txt' ? '\n' : ''), has(chmod));
      }
    if (has(owners.binary)) put('image.bin', '\0changed\r\n\xff');
    if (maker) return files;
    if (!has(owners.binary)) put('image.bin', '\0\n\xfe');
    if (!has(owners.deleted)) put('deleted.txt', 'to be deleted\n');
    put(has(owners.renamed) ? 'dir/after.txt' : 'before.txt', 'to be renamed\n');
    return files;
  }

  /** Whether one's lines may lie in a block of another's: in a new file, or between two changes with no old line between. */
  get hasNesting() {
    return (
      this.maker !== undefined ||
      this.texts.some(({ cells }) => {
        const owners = cells.flatMap(({ by, before, after }) =>
          after.map((line, at) => (line === before[at] || !by || before.length > after.length ? '.' : by[1])),
        );
        return /(\w)(?!\1)\w+\1/.test(owners.join(''));
      })
    );
  }
}
