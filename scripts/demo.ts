// Two real server processes in a temporary home. Only what the agents say is scripted.
import { World } from '../test/support/world.js';

const world = new World();

async function show(agent, tool, args = {}) {
  const text = await agent.call(tool, args);
  console.log(`\n${agent.name} calls ${tool} ${JSON.stringify(args)}\n${text.replace(/^/gm, '  │ ')}`);
}

try {
  const hans = await world.agent({ client: 'demo' });
  const friedrich = await world.agent({ client: 'demo' });
  console.log(`Two agents have each started a server (processes ${hans.pid} and ${friedrich.pid}).`);
  await show(hans, 'heartbeat', { status: 'Building the login page' });
  await show(hans, 'send_message', { message: 'Starting work on the login page' });
  await show(friedrich, 'get_agent_names');
  await show(friedrich, 'read_messages');
  await show(friedrich, 'send_message', { message: 'Then I take the session API' });
  await show(hans, 'search_messages', { query: 'session' });
  await friedrich.close();
  console.log(`\nThe person runs: agent-messaging tail\n${await world.cli(['tail'])}`);
} finally {
  await world.end();
}
