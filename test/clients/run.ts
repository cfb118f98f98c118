// Runs the client tests where only loopback exists, and where no process outlives them. Arguments go to Vitest.
// Clients, scripted model and peers share the namespaces: they need one network, and presence needs one set of pids.
import { spawnSync } from 'node:child_process';
import { setup as installClients } from './support/pinned.js';

const NAMESPACES = ['--net', '--pid', '--fork', '--kill-child', '--mount-proc'];
// The shell stays as process 1, to reap what the clients orphan.
const WITH_LOOPBACK = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"; exit $?', 'sh'];
const VITEST = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--config', 'test/clients/vitest.config.ts'];

installClients();

const isolation = [[], ['--map-root-user']]
  .map((user) => ['unshare', ...user, ...NAMESPACES, ...WITH_LOOPBACK])
  .find(([command, ...args]) => spawnSync(command, [...args, 'true']).status === 0);
if (!isolation) console.warn('No network namespace is available: only proxy settings keep the clients on loopback.');

const [command, ...args] = [...(isolation ?? []), ...VITEST, ...process.argv.slice(2)];
process.exitCode = spawnSync(command, args, { stdio: 'inherit' }).status ?? 1;
