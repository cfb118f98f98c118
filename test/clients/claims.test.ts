import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { Gemini } from './support/gemini.js';
import { OpenCode } from './support/opencode.js';
import { test } from './support/sandbox.js';
import { step } from './support/scenarios.js';

const CLIENTS = {
  'Claude Code': installClaude,
  Codex: installCodex,
  'Codex with its default model': (sandbox) => installCodex(sandbox, { scripts: true }),
  'Gemini CLI': Gemini.install,
  OpenCode: OpenCode.install,
};

const FILE = 'prices.txt';
const BEFORE = 'Tea costs 3\n';
const AFTER = 'Tea costs 4\n';
const REASON = 'Moving to cents';

/** A client that is mid-turn and about to edit the file, which a peer in `cwd` has claimed. */
async function aboutToEdit(sandbox, install, cwd) {
  const peer = await sandbox.world.agent({ cwd });
  const client = await install(sandbox);
  const replies = client.replies ?? client;
  const run = client.headless('Raise the price');
  let turn = await client.model.next();
  // Some clients refuse to overwrite a file that the model has not read.
  if (replies.read) turn = await step(client, turn, replies.read(FILE));

  // Claimed only now, so that the model cannot have the reason from its briefing.
  await peer.call('claim', { resources: [FILE], reason: REASON });
  return {
    peer,
    claim: `${FILE}: ${peer.name} has claimed ${FILE} since [^\\n]*, reason: "${REASON}"`,
    /** Gives the request that follows the edit. */
    async edit() {
      turn = await step(client, turn, replies.edit(FILE, AFTER));
      return turn;
    },
    finish() {
      turn.say('Done');
      return run.done;
    },
  };
}

/** Commits the file, and gives a way to read it. */
function committedFile(world) {
  const path = join(world.project, FILE);
  writeFileSync(path, BEFORE);
  world.repository();
  return () => readFileSync(path, 'utf8');
}

describe.each(Object.entries(CLIENTS))('%s', (_name, install) => {
  test('an edit of a claimed file is denied, and goes through after the release', async ({ world, sandbox }) => {
    const content = committedFile(world);
    const { peer, claim, edit, finish } = await aboutToEdit(sandbox, install, world.project);

    const denied = await edit();
    expect(denied.text).toMatch(new RegExp(claim));
    expect(denied.text).not.toContain('your edit is allowed');
    expect(content()).toBe(BEFORE);

    await peer.call('release', {});
    const allowed = await edit();
    expect(content()).toBe(AFTER);
    expect(allowed.count(REASON)).toBe(denied.count(REASON));
    expect((await finish()).code).toBe(0);
  });

  test('an edit of a file claimed in another worktree goes through, with a warning', async ({ world, sandbox }) => {
    const content = committedFile(world);
    const { claim, edit, finish } = await aboutToEdit(sandbox, install, world.worktree('cents'));

    const warned = await edit();
    expect(content()).toBe(AFTER);
    expect(warned.text).toMatch(new RegExp(`Warning: ${claim}\\. That is in another worktree`));
    expect(warned.count(REASON)).toBe(1);
    expect((await finish()).code).toBe(0);
  });
});
