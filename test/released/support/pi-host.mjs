// Stands in for pi as opencode-host.mjs does for OpenCode: loads an extension, and emits its events when the parent asks.
// It starts the server too, because pi's hooks and server are one agent by having one parent.
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const handlers = {};
const context = {
  cwd: process.cwd(),
  hasUI: true,
  sessionManager: { getSessionId: () => 'session-1' },
  ui: { notify() {}, setStatus() {} },
  isIdle: () => true,
};
const { default: extension } = await import(pathToFileURL(process.argv[2]));
extension({
  on: (name, handler) => Object.assign(handlers, { [name]: handler }),
  sendMessage: (message) => process.send({ prompted: message }),
});

const client = new Client({ name: 'pi', version: '1.0.0' });

function answer({ server, call, name, event }) {
  if (server) return client.connect(new StdioClientTransport({ ...server, env: { ...process.env, ...server.env } }));
  return call ? client.callTool(call) : handlers[name](event, context);
}

process.on('message', async (request) => process.send({ output: await answer(request) }));
process.send({});
