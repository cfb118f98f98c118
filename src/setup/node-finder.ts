// Node's path holds its version under Homebrew, nvm, fnm, Volta and mise, and so goes with each upgrade. Entries name a
// small script of ours in its place. It lies outside the package and the store, so that it outlasts both.

import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { name as PACKAGE } from '../../package.json';
import { errorText, Refusal } from '../base/errors.js';
import { peek } from '../base/files.js';
import { replaceFile } from '../base/replace-file.js';
import { visible } from '../base/text.js';
import { SERVER_NAME } from '../clients/client-setup.js';
import type { Ledger } from './ledger.js';
import { shellCommand } from './shell.js';

const VERSION = /(?<=[/\\])v?\d+\.\d+\.\d+(?:_\d+)?(?=[/\\])/;
const USER = '# Used by ';

const USUAL_PLACES = [
  '/opt/homebrew/bin/node',
  '/home/linuxbrew/.linuxbrew/bin/node',
  '"$HOME"/.nvm/versions/node/*/bin/node',
  '"$HOME"/.local/share/fnm/node-versions/*/installation/bin/node',
  '"$HOME"/Library/Application\\ Support/fnm/node-versions/*/installation/bin/node',
  '"$HOME"/.volta/tools/image/node/*/bin/node',
  '"$HOME"/.local/share/mise/installs/node/*/bin/node',
  '"$HOME"/.asdf/installs/nodejs/*/bin/node',
  // After those, since it may be a shim that does not hand its process over.
  '"$(command -v node)"',
  '/usr/local/bin/node',
  '/usr/bin/node',
];

function finderFile(): string {
  return resolve(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), SERVER_NAME, 'node');
}

/** What entries run the program with. Windows has no script that a client could start without a shell, so there it is Node itself. */
export function nodeForEntries(): string {
  if (process.platform !== 'win32') return finderFile();
  return VERSION.test(process.execPath) ? 'node' : process.execPath;
}

function scriptFor(node: string): string {
  const word = (text: string): string => shellCommand([text], 'sh');
  // Homebrew keeps an old version for a while, but not the libraries that it needs.
  const first = node.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  const otherVersions = VERSION.test(node) ? [node.split(VERSION).map(word).join('*')] : [];
  return `#!/bin/sh
# Written by \`${SERVER_NAME} setup\`. Runs the program in $1 with the Node that ran setup, or else with any Node 20 or later.
[ -x ${word(first)} ] && [ -f "$1" ] && exec ${word(first)} "$@"

program=$1 found=
shift
for node in ${[word(first), ...otherVersions, ...USUAL_PLACES].join(' \\\n  ')}; do
  [ -x "$node" ] || continue
  [ -f "$program" ] || program=\${node%/bin/node}/lib/node_modules/${PACKAGE}/dist/index.js
  [ -z "$found" ] && "$node" -e 'process.exit(+(parseInt(process.versions.node) < 20))' </dev/null >/dev/null 2>&1 && found=$node
  [ -n "$found" ] && [ -f "$program" ] && exec "$found" "$program" "$@"
done

if [ -f "$program" ]; then
  line='${SERVER_NAME}: found no Node 20 or later. Install one, then run \`${SERVER_NAME} setup\`.'
else
  line='${SERVER_NAME} is no longer installed, as after an upgrade of Node. Install it again, then run \`${SERVER_NAME} setup\`.'
fi
echo "$line" >&2
[ "$1" = hook ] || exit 1
# A hook must not stop its agent, and tells the person once, at the start.
while read -r input || [ -n "$input" ]; do
  case $input in *'"SessionStart"'*) echo "{\\"systemMessage\\":\\"$line\\"}" && break ;; esac
  input=
done
exit 0
`;
}

const names = (file: string, finder: string): boolean =>
  peek(file)?.includes(JSON.stringify(finder).slice(1, -1)) === true;

/** The script lists the files that name it, since they may be in any project. */
function usersIn(script = ''): string[] {
  return script
    .split('\n')
    .filter((line) => line.startsWith(USER))
    .map((line) => decodeURI(line.slice(USER.length)));
}

const listing = (users: string[]): string => [...new Set(users)].map((file) => `${USER}${encodeURI(file)}\n`).join('');

/** Comes before `file` is made to name the script. Returns the script's path if it had to be written. */
export function installNodeFinder(file: string, ledger: Ledger, dryRun: boolean): string | undefined {
  const finder = finderFile();
  if (nodeForEntries() !== finder) return undefined;
  const [before, script] = [peek(finder), scriptFor(process.execPath)];
  const after = script + listing([...usersIn(before), file]);
  const isSound = before?.startsWith(script) === true && (statSync(finder).mode & 0o100) !== 0;
  try {
    if (!dryRun && (!isSound || after !== before)) {
      ledger.makeFolder(dirname(finder));
      replaceFile(finder, after);
      chmodSync(finder, 0o755);
    }
  } catch (cause) {
    throw new Refusal(
      'bad-file',
      visible(`Cannot write ${finder}: ${errorText(cause)}.`),
      'Make its folder writable, or set XDG_DATA_HOME to one that is.',
      { cause },
    );
  }
  return isSound ? undefined : finder;
}

/**
 * Deletes the script once no file names it, and then returns its path. `handled` have just been set up or removed, and
 * `nearby` may name it without being listed. A listed file that has vanished still counts, since its project may only have been moved.
 * A dry run asks whether the script would go with our entries in `handled`.
 */
export function tidyNodeFinder(
  handled: string[],
  nearby: string[],
  ledger: Ledger,
  dryRun = false,
): string | undefined {
  const finder = finderFile();
  const before = peek(finder);
  if (before === undefined) return undefined;
  const users = remainingUsers(before, handled, nearby);
  if (dryRun) return users.every((file) => handled.includes(file)) ? finder : undefined;
  if (users.length === 0) {
    rmSync(finder);
    ledger.tidy(dirname(finder));
    return finder;
  }
  const after = before.replace(new RegExp(`^${USER}.*\\n`, 'gm'), '') + listing(users);
  if (after !== before) replaceFile(finder, after);
  return undefined;
}

function remainingUsers(script: string, handled: string[], nearby: string[]): string[] {
  const finder = finderFile();
  const listed = usersIn(script).filter(
    (file) => names(file, finder) || (!existsSync(file) && !handled.includes(file)),
  );
  return [...listed, ...nearby.filter((file) => names(file, finder))];
}

/** Whether an entry whose program is gone still starts, because the script finds the package under another Node. */
export function findsAnotherCopy([command, program = '']: string[]): boolean {
  if (command !== finderFile() || existsSync(program)) return false;
  return spawnSync(command, [program, '--version'], { stdio: 'ignore', timeout: 10_000 }).status === 0;
}
