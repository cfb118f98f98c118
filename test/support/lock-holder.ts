// Run as a process: takes the store's write lock, and suspends itself as Ctrl-Z would.
import { openStore } from '../../src/core/config/context.js';

const [home, url] = process.argv.slice(2);
await openStore({ home, url, machine: 'here' }).write(async (tx) => {
  await tx.get('SELECT 1');
  process.kill(process.pid, 'SIGSTOP');
});
process.exit();
