// psql is the oracle: an address works here if it works there, and is encrypted if it is there.
import { copyFileSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { psql, selfSign, startPostgres } from '../support/postgres.js';
import { startProxy } from '../support/proxy.js';
import { storeOf } from '../support/stores.js';
import { test } from '../support/test.js';

const ENCRYPTED = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
const servers = {};

beforeAll(async () => {
  for (const [name, tls] of [
    ['without', false],
    ['with', true],
    ['only', 'only'],
  ])
    servers[name] = await startPostgres({ tls });
});
afterAll(() => {
  for (const server of Object.values(servers)) server.remove();
});

const byName = (url) => url.replace('127.0.0.1', 'localhost');

function inPsql(url) {
  try {
    return psql(url, ENCRYPTED) === 't' ? 'encrypted' : 'plain';
  } catch {
    return 'refused';
  }
}

function inStore(world, url) {
  return storeOf(world, { url })
    .read((tx) => tx.get(ENCRYPTED))
    .then(
      ({ ssl }) => (ssl ? 'encrypted' : 'plain'),
      (error) => (error.code === 'store-unavailable' ? 'refused' : error),
    );
}

const OPTIONS = [
  '',
  ...['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'nonsense'].map((mode) => `sslmode=${mode}`),
  ...['prefer', 'require', 'verify-ca', 'verify-full'].flatMap((mode) =>
    ['OWN', 'OTHER'].map((root) => `sslmode=${mode}&sslrootcert=${root}`),
  ),
  'sslmode=verify-full&sslrootcert=/no/such/file',
  'channel_binding=require',
  'sslmode=require&channel_binding=require',
  'sslmode=disable&channel_binding=require',
];

test.for(['without', 'with', 'only'])(
  'each address is treated as psql treats it, by a server %s TLS',
  async (kind, { world }) => {
    const other = selfSign(`${world.root}/other`);
    for (const options of OPTIONS) {
      const byNumber = `${servers[kind].url}?${options.replace('OWN', servers[kind === 'without' ? 'with' : kind].certificate).replace('OTHER', other)}`;
      for (const url of [byNumber, byName(byNumber)]) expect.soft(await inStore(world, url), url).toBe(inPsql(url));
    }
  },
);

test("sslrootcert=system trusts the system's authorities, and checks the name", async ({ world }) => {
  const url = `${servers.only.url}?sslrootcert=system`;
  expect(await inStore(world, byName(url))).toBe('refused');
  vi.stubEnv('SSL_CERT_FILE', servers.only.certificate);
  world.onEnd(() => vi.unstubAllEnvs());
  expect(await inStore(world, byName(url))).toBe('encrypted');
  expect(await inStore(world, url)).toBe('refused');
  expect(await inStore(world, `${byName(url)}&sslmode=require`)).toBe('refused');
});

test("the driver's own ways to ask for TLS keep their meaning", async ({ world }) => {
  const url = byName(servers.with.url);
  expect(await inStore(world, `${url}?ssl=true`)).toBe('refused');
  expect(await inStore(world, `${url}?sslrootcert=${servers.with.certificate}`)).toBe('encrypted');
  expect(await inStore(world, `${url}?sslmode=no-verify`)).toBe('encrypted');
  expect(await inStore(world, `${url}?sslmode=require&uselibpqcompat=true`)).toBe('encrypted');
});

test.for([
  ['Neon', '?sslmode=require&channel_binding=require'],
  ['Supabase', '?sslmode=require&supa=base-pooler.x&pgbouncer=true'],
  ['RDS', '?sslmode=verify-full&sslrootcert=OWN'],
  ['Heroku', ''],
])('an address in the form that %s hands out works, with no warning', async ([, options], { world }) => {
  const url =
    byName(servers.only.url).replace('postgres:', 'postgresql:') + options.replace('OWN', servers.only.certificate);
  expect(await world.run(['send', 'hello'], { env: { AGENT_MESSAGING_URL: url } })).toMatchObject({
    code: 0,
    stderr: '',
  });
});

test('a handshake that takes longer than a hook allows for silence is not taken for silence', async ({ world }) => {
  await storeOf(world, { url: servers.only.url }).tryWriting();
  const proxy = await startProxy(servers.only.url, { delayMs: 300 });
  world.onEnd(() => proxy.close());
  const store = storeOf(world, { url: proxy.url, patienceMs: 1000 });
  expect(await store.read((tx) => tx.get(ENCRYPTED))).toEqual({ ssl: true });
});

test('a refusal names its real cause, whichever attempt met it', async ({ world }) => {
  const read = (url) => storeOf(world, { url }).read(async () => {});
  for (const { url } of Object.values(servers))
    await expect(read(url.replace('pa55', 'wrong'))).rejects.toThrow(/password authentication failed/);
  await expect(read(`${servers.only.url}?sslmode=verify-full`)).rejects.toThrow(
    /self.signed certificate.*sslmode.*sslrootcert/,
  );
  await expect(read(`${servers.without.url}?channel_binding=require`)).rejects.toThrow(/channel_binding=require/);
});

const setUp = (world, url, env) =>
  world.cli(['setup', 'gemini', '--url', url], { env: { AGENT_MESSAGING_URL: '', ...env } });
const sendWithoutVariables = (world) =>
  world.run(['send', 'hello'], { cwd: world.project, env: { AGENT_MESSAGING_URL: '' } });

test.for(['verify-full', 'require'])(
  'PGSSLMODE=%s and PGSSLROOTCERT at setup hold where they are not set',
  async (PGSSLMODE, { world }) => {
    const root = `${world.project}/root.crt`;
    copyFileSync(servers.with.certificate, root);
    await setUp(world, byName(servers.with.url), { PGSSLMODE, PGSSLROOTCERT: 'root.crt' });
    expect(await sendWithoutVariables(world)).toMatchObject({ code: 0 });
    copyFileSync(selfSign(`${world.root}/other`), root);
    expect(await sendWithoutVariables(world)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('certificate'),
    });
    const { mcpServers } = JSON.parse(readFileSync(`${world.home}/.gemini/settings.json`, 'utf8'));
    expect(mcpServers['agent-messaging'].env).toEqual({ PGSSLROOTCERT: root });
  },
);

test("an address's own options beat the variables, and a root alone makes it no stricter", async ({ world }) => {
  await setUp(world, `${servers.without.url}?sslmode=disable`, { PGSSLMODE: 'verify-full' });
  expect(await sendWithoutVariables(world)).toMatchObject({ code: 0 });
  await setUp(world, servers.without.url, { PGSSLROOTCERT: servers.with.certificate });
  expect(await sendWithoutVariables(world)).toMatchObject({ code: 0 });
});

test('the host, port, user and database that variables gave at setup are kept', async ({ world }) => {
  const { hostname, port, username, password, pathname } = new URL(servers.with.url);
  const env = { PGHOST: hostname, PGPORT: port, PGUSER: username, PGDATABASE: pathname.slice(1) };
  await setUp(world, `postgres://?password=${password}`, env);
  const { projects } = JSON.parse(readFileSync(`${world.store}/config.json`, 'utf8'));
  expect(projects[world.project].url).toBe(
    `postgres://${pathname}?password=${password}&host=${hostname}&port=${port}&user=${username}`,
  );
  expect(await sendWithoutVariables(world)).toMatchObject({ code: 0 });
});
