import { rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { readSettings } from '../../../src/core/config/settings.js';
import { follow, startDashboard } from '../../support/dashboard.js';
import { startSession } from '../../support/session.js';
import { dumpStore } from '../../support/stores.js';
import { test } from '../../support/test.js';
import { worker, writeConfig } from '../../support/work.js';
import { until } from '../../support/world.js';

const BROKEN = '{"saveCopies": false,}';
const writeText = (world, text) => writeFileSync(`${world.store}/config.json`, text);

function running(world, config, env = {}) {
  writeConfig(world, config);
  const warnings = [];
  const variables = { AGENT_MESSAGING_HOME: world.store, ...env };
  return { settings: readSettings(variables, world.project, (text) => warnings.push(text)), warnings };
}

test('each setting follows the file, and a variable still beats it', ({ world }) => {
  const { settings } = running(world, {});
  const withVariable = running(world, {}, { AGENT_MESSAGING_WAKE_LIMIT: '3' }).settings;
  const changed = { guard: 'warn', saveCopies: false, sharePrompts: true, retention: 200, wakeLimit: 0 };
  writeConfig(world, { ...changed, rooms: 'repository' });
  expect({ ...settings, rooms: settings.rooms() }).toMatchObject({ ...changed, rooms: 'repository' });
  expect(withVariable.wakeLimit).toBe(3);
  rmSync(`${world.store}/config.json`);
  expect({ ...settings }).toMatchObject({
    guard: 'deny',
    saveCopies: true,
    keepPrompts: true,
    sharePrompts: false,
    wakeLimit: 20,
  });
});

test('while the file is broken its last values hold, but nothing is stored, and one warning says so', ({ world }) => {
  const { settings, warnings } = running(world, { guard: 'warn', sharePrompts: true });
  writeText(world, BROKEN);
  expect({ ...settings }).toMatchObject({ guard: 'warn', saveCopies: false, keepPrompts: false, sharePrompts: false });
  expect(warnings).toEqual([expect.stringMatching(/config.json: it is not valid JSON.*no prompt is kept/)]);
  writeConfig(world, {});
  expect({ ...settings }).toMatchObject({ saveCopies: true, keepPrompts: true, problem: undefined });
});

test.for([
  ['saveCopies', 'no', false],
  ['sharePrompts', 0, false],
  ['sharePrompts', ' True', true],
])('%s set to %j counts as %s', ([key, value, meant], { world }) => {
  const { settings } = running(world, { [key]: value });
  expect([settings[key], settings.problem?.includes(key) ?? false]).toEqual([meant, !meant]);
});

test('a running server stops showing and keeping prompts when the file says so', async ({ live, world }) => {
  writeConfig(world, { sharePrompts: true });
  const hans = await worker(live);
  await (await hans.connect()).join();
  const peer = await world.agent();
  await hans.toolHook('UserPromptSubmit', { prompt: 'first-prompt' });
  expect(await peer.call('get_agent_names')).toContain('first-prompt');
  writeConfig(world, { sharePrompts: false });
  expect(await peer.call('get_agent_names')).not.toContain('first-prompt');
  await hans.toolHook('UserPromptSubmit', { prompt: 'second-prompt' });
  expect(await dumpStore(live)).not.toContain('second-prompt');
});

test('a new retention and wake limit reach an agent at its next call, or at a beat', async ({ sim, world }) => {
  writeConfig(world, { retention: 100, wakeLimit: 5 });
  const hans = await sim.agent();
  const stored = () => sim.store.read((tx) => tx.get('SELECT retention, wake_limit AS wakes FROM sessions'));
  writeConfig(world, { retention: 300, wakeLimit: 0 });
  await hans.check();
  expect(await stored()).toEqual({ retention: 300, wakes: 0 });
  writeConfig(world, {});
  await hans.connection.beat();
  expect(await stored()).toEqual({ retention: null, wakes: 20 });
});

test('a file that breaks under running servers stops prompts and copies, and the person is told', async ({
  live,
  world,
}) => {
  writeConfig(world, { sharePrompts: true });
  world.repository();
  const hans = await startSession(world, 'claude');
  await (await hans.connect()).join();
  await live.agent();
  const page = await follow(await startDashboard(world), '');
  async function turn(name) {
    await hans.toolHook('UserPromptSubmit', { prompt: `${name}-prompt` });
    await hans.toolHook('PreToolUse', { tool_name: 'Write', tool_input: { file_path: `${name}.ts` } });
    writeFileSync(`${world.project}/${name}.ts`, name);
    await hans.toolHook('PostToolBatch');
    const copies = await world.cli(['restore', '--list']);
    return { prompt: (await dumpStore(live)).includes(`${name}-prompt`), copy: copies.includes(`${name}.ts`) };
  }
  expect(await turn('before')).toEqual({ prompt: true, copy: true });

  writeText(world, BROKEN);
  expect(await turn('during')).toEqual({ prompt: false, copy: false });
  const told = /Cannot read .*config.json.*no prompt is kept and no copy of a file is saved/;
  expect(await until(() => page.overview?.settingsProblem)).toMatch(told);
  expect(await world.cli(['status'])).toMatch(new RegExp(`Needs you:\n- ${told.source}`));
  const { json, context } = await hans.hook('UserPromptSubmit', { prompt: 'Go on' });
  expect(json.systemMessage).toMatch(told);
  expect(context).not.toContain('config.json');
  expect((await world.run(['doctor'])).stdout).toMatch(told);

  writeConfig(world, { sharePrompts: true });
  expect(await turn('after')).toEqual({ prompt: true, copy: true });
  await until(() => page.overview.settingsProblem === null);
});

test.for([
  ['shareprompts', { keepPrompts: false, saveCopies: true }, 'must be spelled "sharePrompts"'],
  ['save_copies', { keepPrompts: true, saveCopies: false }, 'must be spelled "saveCopies"'],
  ['Guard', { guard: 'deny', saveCopies: true }, 'Did you mean "guard"?'],
])('the misspelled key %s is named, and nothing that it may forbid is stored', ([key, expected, told], { world }) => {
  writeConfig(world, { [key]: false });
  const warnings = [];
  const settings = readSettings({ AGENT_MESSAGING_HOME: world.store }, world.project, (text) => warnings.push(text));
  expect(settings).toMatchObject(expected);
  expect(warnings).toEqual([expect.stringContaining(told)]);
});
