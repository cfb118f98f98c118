import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as Client2025 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as Transport2025 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { TestAgent } from './world.js';

export async function createToken(world, name, options) {
  return (await world.cli(['token', 'create', name], options)).trim();
}

/** An official client on `/mcp` of a `serve` process. With `join: false` it has made no call yet. */
export async function httpAgent(
  world,
  dashboard,
  token,
  { era = '2026', client: name = 'test-client', join = true } = {},
) {
  const url = new URL('/mcp', dashboard.origin);
  const options = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
  const info = { name, version: '1.0.0' };
  const agent =
    era === '2025'
      ? new TestAgent(new Client2025(info), new Transport2025(url, options), era)
      : new TestAgent(
          new Client(info, { versionNegotiation: { mode: 'auto' } }),
          new StreamableHTTPClientTransport(url, options),
          era,
        );
  world.onEnd(() => agent.close());
  await agent.client.connect(agent.transport);
  if (join) await agent.join();
  return agent;
}

export const toolCall = (name, args = {}) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: args },
});

/** One request with no client in between. */
export function post(dashboard, token, body, { headers, signal } = {}) {
  return fetch(`${dashboard.origin}/mcp`, {
    method: 'POST',
    signal,
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
}
