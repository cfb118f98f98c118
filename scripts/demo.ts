// Real servers and hooks in a temporary home. Only what the agents say and do is scripted.

import { CHECK, LOG, shop } from '../test/support/scenes.js';
import { startSession } from '../test/support/session.js';
import { sharedCheckout, shell } from '../test/support/work.js';
import { World } from '../test/support/world.js';

const quoted = (text) => text.replace(/^/gm, '  │ ');

async function show(agent, tool, args = {}) {
  const text = await agent.call(tool, args);
  console.log(`\n${agent.name} calls ${tool} ${JSON.stringify(args)}\n${quoted(text)}`);
  return text;
}

async function talk(world) {
  const hans = await world.agent({ client: 'demo' });
  const friedrich = await world.agent({ client: 'demo' });
  console.log(`Two agents have each started a server (processes ${hans.pid} and ${friedrich.pid}).`);
  await show(hans, 'heartbeat', { status: 'Building the login page' });
  await show(hans, 'send_message', { message: 'Starting work on the login page' });
  await show(friedrich, 'get_agent_names');
  await show(friedrich, 'wait_for_messages');
  // Hans is waiting when Friedrich asks, and Friedrich's call returns with the answer.
  const asking = show(friedrich, 'send_message', {
    message: 'May I change the Session type?',
    to: ['Hans'],
    wait_seconds: 20,
  });
  const question = /^#(\d+) /m.exec(await show(hans, 'wait_for_messages'))[1];
  await Promise.all([
    asking,
    show(hans, 'send_message', { message: 'Yes, but keep the id field.', reply_to: Number(question) }),
  ]);
  await friedrich.close();
  console.log(`\nThe person runs: agent-messaging tail\n${await world.cli(['tail'])}`);
}

async function guard(world) {
  const { friedrich } = await sharedCheckout({ world, startSession: (client) => startSession(world, client) });
  await friedrich.edit('b.ts', 'by Friedrich\n');
  console.log(
    'In one git checkout, Hans has edited a.ts and new.ts, and Friedrich b.ts. Neither has claimed anything.',
  );
  const { denial } = await friedrich.run('git reset --hard');
  if (!denial) throw new Error('The command was not denied.');
  console.log(`\nFriedrich runs: git reset --hard\n${quoted(denial)}`);
}

async function commit(world) {
  const { hans, friedrich } = await shop({ world, startSession: (client) => startSession(world, client) });
  shell(world, 'git config user.name Demo && git config user.email demo@example.invalid');
  async function run(agent, name, command) {
    const { denial } = await agent.during(command, () => {
      const { status, stdout, stderr } = shell(world, command);
      if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
      console.log(`\n${name} runs: ${command}\n${quoted(stdout.trimEnd())}`);
    });
    if (denial) throw new Error(denial);
  }
  await hans.replace(...CHECK);
  await friedrich.replace(...LOG);
  console.log('\nIn another checkout, Hans and Friedrich have each added a line to cart.ts, through the shell.');
  await run(hans, 'Hans', 'agent-messaging commit --agent Hans -m "Refuse a missing item"');
  await run(friedrich, 'Friedrich', 'agent-messaging commit --agent Friedrich -m "Log when the cart is emptied"');
  const log = 'git log -2 --reverse --oneline -U1';
  console.log(`\nThe person runs: ${log}\n${quoted(shell(world, log).stdout.trimEnd())}`);
}

for (const scene of [talk, guard, commit]) {
  const world = new World();
  try {
    await scene(world);
  } finally {
    await world.end();
  }
}
