// The worst inputs that we know of, at the size limits. fuzz.test.ts runs them in a process that it can cap and end.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { realPath } from '../../src/base/paths.js';
import { fold, visible } from '../../src/base/text.js';
import { editedFiles } from '../../src/clients/actions.js';
import { readRoomFile } from '../../src/core/archive/room-file.js';
import { conflicts } from '../../src/core/claims/conflicts.js';
import { inRoom, parseResources } from '../../src/core/claims/resources.js';
import { LIMITS } from '../../src/core/limits.js';
import { mentions } from '../../src/core/messages/mentions.js';
import { locate } from '../../src/core/rooms/places.js';
import { parseTime } from '../../src/core/values.js';
import { ConfigFile } from '../../src/setup/client-file.js';
import { readCommand } from '../../src/shell/read.js';
import { save } from '../support/room-files.js';

const MIB = 1024 * 1024;
const fill = (unit, bytes) => unit.repeat(Math.floor(bytes / Buffer.byteLength(unit)));

function addAndRemove(folder, name, text) {
  const file = new ConfigFile(save(folder, name, text));
  file.add(['servers', 'ours'], { command: 'node' });
  file.take(['servers', 'ours']);
  assert.ok(file.after() === text);
}

export const WORST_CASES = {
  'messages of one repeated mark'() {
    for (const unit of ['@', '@a', '@a/', '://', '`', '` ``', ' ', '\n ', '>', '~~~\n', '-', '_', '\u0301', '    1']) {
      const text = `@a${fill(unit, LIMITS.messageBytes - 4)}@b`;
      for (const read of [mentions, fold, visible, parseTime]) read(text);
    }
  },

  'a patch of blank space and headers'() {
    for (const unit of [' ', '\r', '*** ', '*** Add File: a\n']) editedFiles({ command: fill(unit, 4 * MIB) });
  },

  'shell commands that are too long or too deep, which have no effect'(folder) {
    const nested = (open, close) => `${open.repeat(1000)}rm a${close.repeat(1000)}`;
    const deep = [
      ['( ', ' )'],
      ['$(', ')'],
      ['{ ', '; }'],
      ['if a; then ', '; fi'],
      ['eval ', ''],
      ['env ', ''],
    ];
    for (const command of [fill('rm a; ', MIB), ...deep.map(([open, close]) => nested(open, close))])
      assert.equal(readCommand(command, folder).predict, undefined);
  },

  async 'shell commands of one repeated mark'(folder) {
    const units = [
      '$(',
      '$(")"',
      '$((',
      '"${a:-',
      `"\${a:-"}"`,
      '{a,',
      '{a,b}',
      '[',
      '*/',
      '`',
      '\\',
      '<<a ',
      '\n',
      ' ',
      'a|',
      'a&&',
      '! ',
      '-f ',
      '> a ',
      'a/',
      '$a',
      '; rm a',
    ];
    for (const unit of units) await readCommand(`rm ${fill(unit, 127 * 1024)}`, folder).predict?.();
  },

  async 'short shell commands that would take for ever to follow'(folder) {
    save(folder, 'a'.repeat(200), '');
    const loop = 'for i in {1..200}; do ';
    for (const command of [
      'f() { f; f; }; f',
      'x=\'eval "$x"\'; eval "$x"',
      `x=aa; ${'x=$x$x; '.repeat(100)}echo`,
      `x='a a'; ${'x="$x $x"; '.repeat(17)}rm $x$x$x`,
      `${loop.repeat(8)}echo > $i${'; done'.repeat(8)}`,
      'rm {1..999999999}{1..999999999}',
      `rm ${'*a'.repeat(100)}b`,
      `mkdir a b c d; rm ${'*/../'.repeat(100)}*`,
      `mkdir a; ${'cp -r a b; cp -r b a; touch a/x; '.repeat(200)}echo`,
    ])
      await readCommand(`rm x; ${command}`, folder).predict();
  },

  'an edit of a path that no file system could hold'(folder) {
    const place = locate(folder, folder);
    for (const path of editedFiles({ file_path: fill('a/', MIB) })) inRoom(place, join(folder, path));
  },

  'a directory that no file system could hold'(folder) {
    realPath(join(folder, fill('a/', MIB)));
  },

  'the longest globs, which differ only at their ends'(folder) {
    const glob = (end) => `${fill(`*${'a'.repeat(120)}`, 970)}${end}`;
    const globs = (kind) => Array.from({ length: LIMITS.resources }, (_, index) => `task:${glob(kind + index)}`);
    const [ours, theirs] = ['x', 'y'].map((kind) => parseResources(locate(folder, folder), globs(kind)));
    assert.ok(!ours.slice(0, 20).some((one) => theirs.some((other) => conflicts(one, other))));
  },

  'a JSON config with many globs that look like the start of a comment'(folder) {
    addAndRemove(folder, 'big.json', `{"allow": [${fill('"Read(src/*)",\n', MIB)}""]}\n`);
  },

  'a TOML config with a very long string and list'(folder) {
    const lines = fill('"one more line",\n', MIB / 4);
    addAndRemove(folder, 'big.toml', `notes = '''\n${lines}'''\nlist = [\n${lines}]\n`);
  },

  async 'a small room file that holds millions of empty objects'(folder) {
    const file = save(folder, 'room.json.gz', gzipSync(`{"messages":[${fill('{},', 48 * MIB)}{}]}`, { level: 1 }));
    await assert.rejects(readRoomFile(file), /Cannot import .*10,000,000 objects/);
  },
};
