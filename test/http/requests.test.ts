import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { JSONRPCErrorResponseSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { createToken, httpAgent, post, toolCall } from '../support/http.js';
import { test } from '../support/test.js';
import { ERAS } from '../support/world.js';

async function served(world) {
  const [dashboard, token] = await Promise.all([startDashboard(world), createToken(world, 'Builder')]);
  const headers = {
    authorization: `Bearer ${token}`,
    cookie: await dashboard.cookie(),
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  /** Node sends a body that is written in pieces as chunks, with no length. */
  const send = (method, path, body) =>
    new Promise((resolve, reject) => {
      const outgoing = request(`${dashboard.origin}${path}`, { method, headers }, async (response) =>
        resolve({ status: response.statusCode, text: await text(response) }),
      ).on('error', reject);
      for (const piece of body ? JSON.stringify(body).split(/(?<=,)/) : []) outgoing.write(piece);
      outgoing.end();
    });
  return { dashboard, token, send };
}

test('a chunked request is served, within the same limit as any other', async ({ world }) => {
  const { send } = await served(world);
  expect(await send('POST', '/mcp', toolCall('send_message', { message: 'In pieces' }))).toEqual({
    status: 200,
    text: expect.stringContaining('Message sent'),
  });
  expect(await send('POST', '/api/rooms/1/messages', { content: 'One, two' })).toMatchObject({ status: 200 });
  const large = toolCall('send_message', { message: 'x'.repeat(300_000) });
  expect(await send('POST', '/mcp', large)).toEqual({ status: 413, text: expect.stringContaining('256 KiB') });
  expect((await world.history()).slice(-2).map(({ content }) => content)).toEqual(['In pieces', 'One, two']);
});

test('a request with no body gets the answer of its route', async ({ world }) => {
  const { send } = await served(world);
  for (const method of ['DELETE', 'GET', 'PUT', 'OPTIONS', 'HEAD']) {
    expect((await send(method, '/mcp')).status, method).toBe(405);
  }
  expect((await send('POST', '/mcp')).status).toBe(400);
  expect((await send('DELETE', '/api/rooms/1/messages')).status).toBe(404);
});

test('a refusal is a valid error, with the id of its request if that has one', async ({ world }) => {
  const { dashboard, token } = await served(world);
  for (const [given, body, id] of [
    ['wrong', { ...toolCall('read_messages'), id: 'seven' }, 'seven'],
    [undefined, { ...toolCall('read_messages'), id: 0 }, 0],
    ['wrong', { jsonrpc: '2.0', method: 'notifications/initialized' }, undefined],
    [token, '{', undefined],
    [token, [toolCall('read_messages')], undefined],
  ]) {
    expect(JSONRPCErrorResponseSchema.parse(await (await post(dashboard, given, body)).json()).id).toBe(id);
  }
});

test('the advice on a wrong token reaches a client, even one that tries OAuth', async ({ world }) => {
  const { dashboard } = await served(world);
  const challenge = async (token) => (await post(dashboard, token, toolCall('claim'))).headers.get('www-authenticate');
  expect(await challenge(undefined)).toBe('Bearer realm="agent-messaging"');
  expect(await challenge('wrong')).toMatch(/^Bearer realm=.*, error="invalid_token", error_description="That token is/);
  await expect(httpAgent(world, dashboard, 'wrong', { era: '2025' })).rejects.toThrow('Ask whoever runs the server');
  const provider = {
    redirectUrl: dashboard.origin,
    clientMetadata: { redirect_uris: [dashboard.origin] },
    clientInformation: () => undefined,
    saveClientInformation: () => {},
  };
  await expect(auth(provider, { serverUrl: `${dashboard.origin}/mcp` })).rejects.toThrow('token create NAME');
});

test.for(ERAS)('an unknown tool is an error of the %s protocol that lists the tools', async (era, { world }) => {
  const { dashboard, token } = await served(world);
  const builder = await httpAgent(world, dashboard, token, { era });
  await expect(builder.raw('no_such_tool')).rejects.toMatchObject({
    code: -32602,
    message: expect.stringContaining('Valid tools: send_message'),
  });
  await builder.send('Unaffected');
});
