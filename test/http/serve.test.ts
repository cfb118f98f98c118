import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { expect } from 'vitest';
import { follow, startDashboard } from '../support/dashboard.js';
import { test } from '../support/test.js';
import { until } from '../support/world.js';

/** fetch does not let us set Host. */
function statusOf(options, body, send = request) {
  return new Promise((resolve, reject) => {
    send({ host: '127.0.0.1', agent: false, ...options }, (response) => resolve(response.destroy().statusCode))
      .on('error', reject)
      .end(body);
  });
}

const ROUTES = [
  ['GET', '/api/events'],
  ['GET', '/api/rooms/1/messages'],
  ['GET', '/api/rooms/1/search?query=a'],
  ['POST', '/api/rooms/1/messages'],
  ['POST', '/api/rooms/1/preview'],
  ['POST', '/api/rooms/1/release'],
  ['POST', '/api/rooms/1/dismiss'],
];

test('every data route refuses no secret, a wrong one, a foreign Host and a foreign Origin', async ({
  live,
  world,
}) => {
  await (await live.agent()).call('claim', { resources: ['task:a'] });
  const { port, origin, cookie: getCookie } = await startDashboard(world);
  const cookie = await getCookie();
  for (const [method, path] of ROUTES) {
    const body = method === 'POST' ? '{"content":"a","pattern":"task:a","id":1}' : undefined;
    const status = (headers) => statusOf({ port, method, path, headers }, body);
    const refused = [
      await status({}),
      await status({ cookie: `${cookie}x` }),
      await status({ cookie, host: `other.example:${port}` }),
      await status({ cookie, origin: 'http://other.example' }),
      await status({ cookie, origin: `http://127.0.0.1:${Number(port) + 1}` }),
      await status({ cookie, origin: 'null' }),
    ];
    expect([path, ...refused, await status({ cookie, origin })]).toEqual([path, 401, 401, 403, 403, 403, 403, 200]);
  }
  expect((await live.history()).filter(({ sender }) => sender === 'Human')).toHaveLength(1);
});

test('the secret becomes a strict cookie, and outlives a restart', async ({ world }) => {
  const first = await startDashboard(world);
  const { headers } = await fetch(first.url, { redirect: 'manual' });
  expect([headers.get('location'), headers.get('set-cookie')]).toEqual([
    '/',
    expect.stringMatching(/HttpOnly.*SameSite=Strict/),
  ]);
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'(?!.*unsafe)/);
  expect((await fetch(`${first.origin}/?secret=wrong`)).status).toBe(401);
  expect(await (await fetch(`${first.origin}/health`)).json()).toEqual({ status: 'ok' });
  expect(await world.run(['serve', '--port', first.port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${first.port} is in use`),
  });
  await follow(first, '');
  first.child.kill();
  expect((await first.done).code).toBe(0);
  expect((await startDashboard(world, ['--port', first.port])).url).toBe(first.url);
});

test('bad requests are refused with the cause, and looking leaves mail unseen', async ({ live, world }) => {
  const hans = await live.agent();
  const { api } = await startDashboard(world);
  const failure = async (...call) => {
    const response = await api(...call);
    return `${response.status} ${(await response.json()).error}`;
  };
  expect(await failure('/rooms/1/messages', { content: 'x'.repeat(300_000) })).toMatch(/^413 /);
  expect(await failure('/rooms/1/messages', { content: ' ' })).toMatch(/^400 message is blank/);
  expect(await failure('/rooms/1/messages', { content: 'a', replyTo: 9 })).toMatch(/^409 .*no message #9/);
  expect(await failure('/rooms/1/release', { pattern: 'task:a' })).toMatch(/^409 /);
  expect(await failure('/rooms/2/messages')).toMatch(/^404 /);
  await api('/rooms/1/messages', { content: 'hello' });
  expect((await (await api('/rooms/1/messages?after=1')).json()).messages).toMatchObject([
    { id: 2, sender: 'Human', recipients: ['Hans'] },
  ]);
  expect(await hans.call('heartbeat')).toContain('Human: hello');
});

test('who waits, who is paused and what needs the person are pushed', async ({ live, world }) => {
  const hans = await world.agent();
  const friedrich = await live.startSession('gemini', { env: { AGENT_MESSAGING_WAKE_LIMIT: '1' } });
  const dashboard = await startDashboard(world);
  const latest = await follow(dashboard, '?room=1');
  for (const message of ['one', 'two']) {
    await hans.send(message, { to: ['Friedrich'] });
    await friedrich.hook('Stop');
  }
  const asking = hans.call('send_message', { message: 'Ship?', to: ['human'], wait_seconds: 50 });
  await until(() => latest.overview?.needs.length === 2 && latest.room?.agents[0].state === 'waiting');
  expect(latest.overview.needs).toMatchObject([
    { kind: 'paused', agent: 'Friedrich' },
    { kind: 'mail', content: 'Ship?' },
  ]);
  expect(latest.room).toMatchObject({
    agents: [{ waitingOn: ['Human'] }, { state: 'paused' }],
    unseen: { 3: ['Friedrich'], 4: ['Friedrich'] },
  });
  await dashboard.api('/rooms/1/messages', { content: 'Yes', replyTo: latest.overview.needs[1].id });
  expect(await asking).toContain('Yes');
  await hans.kill();
  await until(() => latest.overview.needs.length === 0 && latest.room.agents[1].state === 'away');
});

test('off loopback it needs TLS, and a certificate or proxy names its hosts', async ({ world }) => {
  expect(await world.run(['serve', '--host', '0.0.0.0'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--behind-proxy'),
  });
  const [cert, key] = [`${world.root}/cert.pem`, `${world.root}/key.pem`];
  const subject = ['-subj', '/CN=chat.example', '-addext', 'subjectAltName=DNS:chat.example'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'pipe',
  });
  const { url, port } = await startDashboard(world, ['--cert', cert, '--key', key]);
  const login = { port, path: `/${new URL(url).search}` };
  const overTls = (host) =>
    statusOf(
      { ...login, ca: readFileSync(cert), servername: 'chat.example', headers: { host } },
      undefined,
      tlsRequest,
    );
  expect([await overTls(`chat.example:${port}`), await overTls(`other.example:${port}`)]).toEqual([303, 403]);

  const plain = await startDashboard(world);
  plain.child.kill();
  await plain.done;
  expect((await startDashboard(world, ['--port', plain.port, '--behind-proxy', 'https://chat.example'])).origin).toBe(
    'https://chat.example',
  );
  const proxied = (origin) => statusOf({ ...login, port: plain.port, headers: { host: 'chat.example', origin } });
  expect([await proxied('https://chat.example'), await proxied('http://chat.example')]).toEqual([303, 403]);
});
