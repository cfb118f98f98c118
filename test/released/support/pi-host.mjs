// Stands in for pi as opencode-host.mjs does for OpenCode: loads an extension, and emits its events when the parent asks.
import { pathToFileURL } from 'node:url';

const handlers = {};
const context = {
  cwd: process.cwd(),
  hasUI: true,
  sessionManager: { getSessionId: () => 'session-1' },
  ui: { notify: (shown) => process.send({ shown }), setStatus() {} },
  isIdle: () => true,
};
const { default: extension } = await import(pathToFileURL(process.argv[2]));
extension({ on: (name, handler) => Object.assign(handlers, { [name]: handler }) });

process.on('message', async ({ name, event }) => process.send({ output: await handlers[name](event, context) }));
process.send({});
