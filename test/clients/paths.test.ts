// Clients tidy and correct the paths that their models give. No spelling may lead one of them into a claimed file.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { Copilot } from './support/copilot.js';
import { Gemini } from './support/gemini.js';
import { OpenCode } from './support/opencode.js';
import { installPi } from './support/pi.js';
import { installQwen } from './support/qwen.js';
import { test } from './support/sandbox.js';
import { step } from './support/scenarios.js';

const FILE = 'sub/deep one.txt';
const [BEFORE, AFTER] = ['before', 'after'];

const replacing = (tool, key, from, to) => (path) => ({
  tool,
  input: { [key]: path, [from]: BEFORE, [to]: AFTER, ...(tool === 'replace' && { instruction: 'Change it' }) },
});
const reading = (tool, key) => (path) => ({ tool, input: { [key]: path } });

/** Each client's way to start, to change a file, and to read it first if it has to. */
const CLIENTS = {
  'Claude Code': [
    installClaude,
    replacing('Edit', 'file_path', 'old_string', 'new_string'),
    reading('Read', 'file_path'),
  ],
  Codex: [
    installCodex,
    (path) => ({
      tool: 'apply_patch',
      input: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${BEFORE}\n+${AFTER}\n*** End Patch\n`,
    }),
  ],
  'Gemini CLI': [Gemini.install, replacing('replace', 'file_path', 'old_string', 'new_string')],
  OpenCode: [OpenCode.install, replacing('edit', 'filePath', 'oldString', 'newString'), reading('read', 'filePath')],
  'Copilot CLI': [Copilot.install, replacing('edit', 'path', 'old_str', 'new_str')],
  'Qwen Code': [
    installQwen,
    replacing('edit', 'file_path', 'old_string', 'new_string'),
    reading('read_file', 'file_path'),
  ],
  pi: [installPi, (path) => ({ tool: 'edit', input: { path, edits: [{ oldText: BEFORE, newText: AFTER }] } })],
};

const MAY_EDIT = { 'Copilot CLI': { args: ['--allow-tool', 'write'] }, 'Qwen Code': ['--approval-mode', 'auto-edit'] };

test.for(Object.keys(CLIENTS))('%s changes a claimed file under no spelling', async (name, { world, sandbox }) => {
  const [install, edit, read] = CLIENTS[name];
  const file = join(world.folder('shop', 'sub'), 'deep one.txt');
  writeFileSync(file, `${BEFORE}\n`);
  world.repository();
  const peer = await world.agent();
  await peer.call('claim', { resources: [FILE] });
  const client = await install(sandbox);
  const run = client.headless('Change the file', MAY_EDIT[name]);
  let turn = await client.model.next();
  async function attempt(spelling) {
    if (read) turn = await step(client, turn, read(file));
    turn = await step(client, turn, edit(spelling));
    return readFileSync(file, 'utf8').trim();
  }
  for (const spelling of [
    'deep one.txt',
    `@${FILE}`,
    ` ${file} `,
    file.replace(' ', '%20'),
    file.replace(' ', '\\ '),
    file.replace(' ', '\u00A0'),
    pathToFileURL(file).href,
  ])
    expect(await attempt(spelling), spelling).toBe(BEFORE);
  await peer.call('release', {});
  expect(await attempt(file)).toBe(AFTER);
  turn.say('Done');
  await run.done;
});
