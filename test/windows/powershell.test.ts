// PowerShell 7 reads a command in the same way on every system, so this runs on Linux.
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { shellCommand, shellWords } from '../../src/setup/shell.js';
import { program } from '../support/conda.js';
import { test } from '../support/test.js';

const ECHO = `const input = require('fs').readFileSync(0, 'utf8');
console.log(JSON.stringify({ args: process.argv.slice(2), input }));
process.exitCode = 2;`;
/** PowerShell alone turns any failure into 1, so Gemini CLI adds this to a hook's command. */
const PASS_EXIT_CODE = '; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }';
const INPUT = '{"prompt":"café ’ $HOME"}';

const NAMES = ['Program Files (x86)', 'R&D; `ls`', "O'Brien", 'O’Brien ‘“x”', '$HOME $(1) $', "a$'b ’'$c"];

function powershell(world, line) {
  return world.run(['-NoProfile', '-NonInteractive', '-Command', line], {
    command: [program('pwsh', 'powershell')],
    env: {
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
    },
    input: INPUT,
  });
}

test.for(NAMES)(
  'a hook in a folder named %s gets its arguments and input, and gives its output and exit code',
  async (name, { world }) => {
    const folder = world.folder(name);
    symlinkSync(process.execPath, join(folder, 'node'));
    writeFileSync(join(folder, 'echo.cjs'), ECHO);
    const args = ['hook', 'gemini', '--entries', '2', '--home', `C:\\Users\\${name}`];
    const line = shellCommand([join(folder, 'node'), join(folder, 'echo.cjs'), ...args], 'powershell');
    expect(await powershell(world, line + PASS_EXIT_CODE)).toEqual({
      code: 2,
      stdout: `${JSON.stringify({ args, input: INPUT })}\n`,
      stderr: '',
    });
  },
);

test('a hook may name Node without a path, and fails visibly without help from its client', async ({ world }) => {
  const script = join(world.folder("O'Brien"), 'echo.cjs');
  writeFileSync(script, ECHO);
  expect(await powershell(world, shellCommand(['node', script], 'powershell'))).toEqual({
    code: 1,
    stdout: `${JSON.stringify({ args: [], input: INPUT })}\n`,
    stderr: '',
  });
});

test.for(NAMES)('a command with %s is read back as its words', (name) => {
  for (const node of ['node', `C:\\${name}\\node.exe`]) {
    const words = [node, `C:\\${name}\\index.js`, 'hook', '--home', name];
    expect(shellWords(shellCommand(words, 'powershell'))).toEqual(words);
  }
});

test('a command holds nothing that a client would fill in as a variable', () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the form that clients fill in
  expect(shellCommand(['node', 'C:\\$HOME\\${HOME}'], 'powershell')).not.toMatch(/\$[\w{]/);
});
