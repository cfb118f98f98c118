// Programs that change no file. We work out the output of a few, because it may name the files for another.
import { basename, dirname } from 'node:path';
import { DONE, FAILED, type Program, printed, reader, SUCCEEDED, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';

const PLAIN = `ls dir head tail wc grep egrep fgrep rg ag diff cmp comm cut tr nl tac rev paste column fold od hexdump
  strings stat file du df which whereis type whoami id hostname uname date sleep seq printenv ps pgrep realpath readlink
  jq md5sum sha1sum sha256sum shasum cksum expr less more wait get-childitem get-content get-location select-string
  select-object write-host write-output test-path out-null findstr`;

const unless = (writes: RegExp): Program => ({
  nature: (args) => (args.some((arg) => writes.test(arg)) ? 'unknown' : 'reads'),
});

const ofOneName = (change: (name: string) => string): Program =>
  reader(({ args: [name, more] }) => (name && !more && isKnown(name) ? printed([change(name)]) : UNSURE));

export const READERS: Record<string, Program> = {
  ...Object.fromEntries(PLAIN.split(/\s+/).map((name) => [name, reader(() => UNSURE)])),
  true: reader(() => DONE),
  ':': reader(() => DONE),
  false: reader(() => FAILED),
  pwd: reader(({ shell }) => printed([shell.cwd])),
  cat: reader(({ args, input }) => (args.length === 0 ? { ok: true, output: input } : UNSURE)),
  echo: reader(({ args }) => (args[0]?.startsWith('-') ? SUCCEEDED : printed([args.join(' ')]))),
  printf: reader(({ args: [format, ...values] }) => {
    if (format === '%s\\n' || format === '%s\n') return printed(values);
    return SUCCEEDED;
  }),
  basename: ofOneName(basename),
  dirname: ofOneName(dirname),
  sort: unless(/^(-[a-zA-Z]*o|--output)/),
  tree: unless(/^-o/),
  uniq: unless(/^[^-]/),
  awk: unless(/[>|]|system|inplace|^-f/),
};
