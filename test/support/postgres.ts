// A real PostgreSQL server in a temporary folder, on a free loopback port.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const PASSWORD = 'pa55-w0rd';
const DEBIAN = '/usr/lib/postgresql';

function program(name) {
  const version = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a)[0] : undefined;
  return version ? join(DEBIAN, version, 'bin', name) : name;
}

export function psql(url, sql) {
  return execFileSync(program('psql'), ['-XqAt', '-v', 'ON_ERROR_STOP=1', '-c', sql, url], {
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
}

/** Returns the address of a new, empty database. */
export function createDatabase(server) {
  const name = `t${randomUUID().replaceAll('-', '')}`;
  psql(server, `CREATE DATABASE ${name}`);
  return server.replace(/\/postgres(?=\?|$)/, `/${name}`);
}

export function freePort() {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
}

/** Writes `stem.key` and `stem.crt`, and returns the latter. */
export function selfSign(stem, user = {}) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', [...request.split(' '), '-keyout', `${stem}.key`, '-out', `${stem}.crt`], {
    ...user,
    stdio: 'pipe',
  });
  return `${stem}.crt`;
}

/** A temporary folder, and the user to run a server in it as. PostgreSQL and PgBouncer refuse to run as root. */
export function serverFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'agent-messaging-pg-'));
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  return { folder, user };
}

/**
 * `durable` keeps fsync on, as a real server has it. With `tls`, it has a self-signed `certificate` for the name
 * localhost, and with `tls: 'only'` it refuses connections without, as hosted services do. `settings` are the server's own.
 */
export async function startPostgres({ durable = false, tls = false, settings = {} } = {}) {
  const { folder, user } = serverFolder();
  const run = (name, ...args) =>
    execFileSync(program(name), args, {
      ...user,
      cwd: folder,
      stdio: 'pipe',
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
    });
  writeFileSync(join(folder, 'password'), PASSWORD);
  run('initdb', '-D', 'data', '-U', 'agents', '-E', 'UTF8', '-A', 'scram-sha-256', '--pwfile', 'password', '--no-sync');
  if (tls) selfSign(join(folder, 'data', 'server'), user);
  if (tls === 'only')
    writeFileSync(join(folder, 'data', 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 scram-sha-256\n');
  const port = await freePort();
  const all = Object.entries({ max_connections: 300, fsync: durable, ssl: Boolean(tls), ...settings });
  const options = `-p ${port} -h 127.0.0.1 -k '' ${all.map(([name, value]) => `-c ${name}=${value}`).join(' ')}`;
  const start = () => run('pg_ctl', '-D', 'data', '-l', 'log', '-o', options, '-w', 'start');
  const stop = (mode = 'fast') => run('pg_ctl', '-D', 'data', '-m', mode, '-w', 'stop');
  start();
  return {
    url: `postgres://agents:${PASSWORD}@127.0.0.1:${port}/postgres`,
    port,
    log: join(folder, 'log'),
    certificate: join(folder, 'data', 'server.crt'),
    start,
    stop,
    remove() {
      if (existsSync(join(folder, 'data', 'postmaster.pid'))) stop('immediate');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
