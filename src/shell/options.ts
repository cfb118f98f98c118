// Options as git and the GNU tools read them.

export class Options {
  /** In order, each by its last name in the table. */
  given: [name: string, value: string | undefined][] = [];
  operands: string[] = [];
  /** How many operands came before `--`, if it was there. */
  dashes: number | undefined;

  has(...names: string[]): boolean {
    return this.given.some(([name]) => names.includes(name));
  }

  values(wanted: string): string[] {
    return this.given.flatMap(([name, value]) => (name === wanted ? (value ?? '') : []));
  }

  value(name: string): string | undefined {
    return this.values(name).at(-1);
  }

  /** These options, spelt so that they can be given again. */
  spelt(names: string[]): string[] {
    return this.given.flatMap(([name, value]) => {
      if (!names.includes(name)) return [];
      if (name === 'message') return ['-m', value ?? ''];
      if (name.length === 1) return `-${name}${value ?? ''}`;
      return value === undefined ? `--${name}` : `--${name}=${value}`;
    });
  }
}

function lookUp(table: string, spelling: string): { name: string; takes: string | undefined } | undefined {
  for (const entry of table.split(/\s+/)) {
    const names = entry.replace(/[=?]$/, '').split('|');
    if (names.includes(spelling)) return { name: names.at(-1) ?? '', takes: /[=?]$/.exec(entry)?.[0] };
  }
  return undefined;
}

/**
 * The table is like `f|force m|message= S|gpg-sign?`, where `=` takes a value and `?` may have one attached.
 * Gives nothing for an option that is not in it, such as `--help`, because that may change what the program does.
 * With `untilOperand`, the first operand ends the options.
 */
export function readOptions(args: string[], table: string, untilOperand = false): Options | undefined {
  const options = new Options();
  const rest = args.toReversed();
  const add = (spelling: string, attached: string | undefined): string | undefined => {
    const { name, takes } = lookUp(table, spelling) ?? {};
    if (!name) return undefined;
    const value = takes === '=' ? (attached ?? rest.pop()) : takes && attached;
    if (takes === '=' && value === undefined) return undefined;
    options.given.push([name, value]);
    return takes ?? '';
  };
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (arg === '--') {
      options.dashes = options.operands.length;
      break;
    }
    if (arg.startsWith('--')) {
      const [, spelling = '', attached] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
      if (add(spelling, attached) !== undefined) continue;
      const negated = spelling.startsWith('no-') && lookUp(table, spelling.slice(3));
      if (!negated) return undefined;
      options.given = [...options.given.filter(([name]) => name !== negated.name), [spelling, undefined]];
    } else if (/^-./s.test(arg)) {
      for (let at = 1; at < arg.length; at++) {
        const takes = add(arg.charAt(at), arg.slice(at + 1) || undefined);
        if (takes === undefined) return undefined;
        if (takes) break;
      }
    } else {
      options.operands.push(arg);
      if (untilOperand) break;
    }
  }
  options.operands = options.operands.concat(rest.reverse());
  return options;
}
