// psql is the oracle: an address works here if it works there, and is encrypted if it is there.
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
