import { expect } from 'vitest';
import { flood, textsIn } from '../support/flood.js';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { Copilot } from './support/copilot.js';
import { Gemini } from './support/gemini.js';
import { OpenCode } from './support/opencode.js';
import { installPi } from './support/pi.js';
import { installQwen } from './support/qwen.js';
import { test } from './support/sandbox.js';
import { mail, nameFromHooks, step } from './support/scenarios.js';

const CLIENTS = {
  'Claude Code': installClaude,
  Codex: installCodex,
  'Copilot CLI': Copilot.install,
  'Gemini CLI': Gemini.install,
  OpenCode: OpenCode.install,
  pi: installPi,
  'Qwen Code': installQwen,
};

const MOST_STEPS = 30;

test.for(Object.keys(CLIENTS))(
  'a flood of mail reaches the model of %s whole and once, through hooks and through results',
  async (title, { world, sandbox }) => {
    const peer = await world.agent();
    const client = await CLIENTS[title](sandbox);
    const { ours, work } = client.replies ?? { ours: client.tool, work: client.work };
    client.headless('Start the work');
    let turn = await client.model.next();
    const name = nameFromHooks(turn);

    // The calls differ from each other, since some clients end a turn that repeats one.
    const ways = {
      hooks: (count) => (count % 2 ? work() : (client.replies ?? client).edit(`notes-${count}.txt`, 'Noted\n')),
      results: (count) =>
        count % 2 ? ours('heartbeat', { status: `Step ${count}` }) : ours('wait_for_messages', { timeout_seconds: 0 }),
    };
    for (const [way, call] of Object.entries(ways)) {
      const sent = new Map();
      for (const text of flood(way === 'hooks' ? 11_000 : 32_000))
        sent.set(await peer.send(text, { to: [name] }), text);
      await mail(peer, name, `The last through ${way}`);
      for (let count = 0; count < MOST_STEPS && !turn.text.includes(`The last through ${way}`); count++)
        turn = await step(client, turn, call(count));

      // Gemini CLI and Qwen Code escape these in a hook's text.
      const given = textsIn(turn.text.replaceAll('&lt;', '<').replaceAll('&gt;', '>'));
      for (const [id, text] of sent)
        expect
          .soft(given.get(id) === text, `#${id} through ${way}: ${given.get(id)?.length} of ${text.length}`)
          .toBe(true);
    }
  },
);
