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
  return execFileSync(program('psql'), ['-XqAt', '-v', 'ON_ERROR_STOP=1', '-c', sql, url], { encoding: 'utf8' }).trim();
}

/** Returns the address of a new, empty database. */
export function createDatabase(server) {
  const name = `t${randomUUID().replaceAll('-', '')}`;
  psql(server, `CREATE DATABASE ${name}`);
  return server.replace(/\/postgres$/, `/${name}`);
}

function freePort() {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
}

/** `durable` keeps fsync on, as a real server has it. */
export async function startPostgres({ durable = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'agent-messaging-pg-'));
  // PostgreSQL refuses to run as root.
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (name, ...args) =>
    execFileSync(program(name), args, {
      ...user,
      cwd: folder,
      stdio: 'pipe',
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
    });
  writeFileSync(join(folder, 'password'), PASSWORD);
  run('initdb', '-D', 'data', '-U', 'agents', '-E', 'UTF8', '-A', 'scram-sha-256', '--pwfile', 'password', '--no-sync');
  const port = await freePort();
  const options = `-p ${port} -h 127.0.0.1 -k '' -c max_connections=300 -c fsync=${durable ? 'on' : 'off'}`;
  const start = () => run('pg_ctl', '-D', 'data', '-l', 'log', '-o', options, '-w', 'start');
  const stop = (mode = 'fast') => run('pg_ctl', '-D', 'data', '-m', mode, '-w', 'stop');
  start();
  return {
    url: `postgres://agents:${PASSWORD}@127.0.0.1:${port}/postgres`,
    port,
    start,
    stop,
    remove() {
      if (existsSync(join(folder, 'data', 'postmaster.pid'))) stop('immediate');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
