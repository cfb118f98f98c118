// A real PgBouncer in transaction mode, in front of a test's server. All else is as it comes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, PASSWORD, serverFolder } from './postgres.js';
import { until } from './world.js';

const DEBIAN = '/usr/sbin/pgbouncer';

/** Its `url` is the given one, through the pooler. */
export async function startPgBouncer(url, settings = {}) {
  const { folder, user } = serverFolder();
  const address = new URL(url);
  const all = {
    listen_addr: '127.0.0.1',
    listen_port: await freePort(),
    unix_socket_dir: '',
    auth_type: 'scram-sha-256',
    auth_file: 'users',
    logfile: 'log',
    pool_mode: 'transaction',
    ...settings,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name} = ${value}\n`);
  writeFileSync(join(folder, 'users'), `"agents" "${PASSWORD}"\n`);
  writeFileSync(
    join(folder, 'ini'),
    `[databases]\n* = host=127.0.0.1 port=${address.port}\n[pgbouncer]\n${lines.join('')}`,
  );
  const child = spawn(existsSync(DEBIAN) ? DEBIAN : 'pgbouncer', ['ini'], { ...user, cwd: folder, stdio: 'ignore' });
  await once(child, 'spawn');
  const ended = once(child, 'exit');
  const log = join(folder, 'log');
  await until(() => existsSync(log) && readFileSync(log, 'utf8').includes('process up'), 'PgBouncer');
  address.port = all.listen_port;
  return {
    url: address.href,
    async remove() {
      child.kill('SIGKILL');
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
