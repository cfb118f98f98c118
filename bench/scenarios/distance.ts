import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { WAKE_NOTICE } from '../../src/clients/client.js';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { startProxy } from '../../test/support/proxy.js';
import { HookedSession } from '../../test/support/session.js';
import { until, type World } from '../../test/support/world.js';
import { editOf, expectNoFailure, expectQuiet, isDenial, workingSession } from '../support/hooks.js';
import { median } from '../support/measure.js';
import { withPostgres } from '../support/postgres.js';
import { fillRoom } from '../support/room.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const DISTANCE_MS = 50;
const HOOK_LIMIT_MS = 2000;
/** The proxy can tell round trips apart only with some delay. */
const COUNTING_DELAY_MS = 6;
const COUNTS = 11;
/** Long enough for what a process writes after its answer. */
const SETTLE_MS = 100;
const PATIENCE_MS = 5000;

type Proxy = Awaited<ReturnType<typeof startProxy>>;
type Way = 'hook' | 'toolHook';

/** Gives the room a history, and then puts the proxy, with no delay yet, between the database and all later processes. */
async function behindProxy(world: World, postgres: string): Promise<Proxy> {
  world.usePostgres(postgres);
  world.repository();
  await fillRoom(world, 400, 'prose');
  const proxy = await startProxy(world.env.AGENT_MESSAGING_URL);
  world.onEnd(() => proxy.close());
  world.env.AGENT_MESSAGING_URL = proxy.url;
  return proxy;
}

async function roundTrips(world: World, postgres: string): Promise<Row[]> {
  const proxy = await behindProxy(world, postgres);
  await world.agent();
  const session = await workingSession(world);
  proxy.delayMs = COUNTING_DELAY_MS;
  // The median leaves out the odd sign of life, and the first call, which prepares its statements.
  async function count(call: () => Promise<unknown>): Promise<number> {
    const counts: number[] = [];
    while (counts.length < COUNTS) {
      proxy.roundTrips = 0;
      await call();
      await sleep(SETTLE_MS);
      counts.push(proxy.roundTrips);
    }
    return median(counts);
  }
  const send = await count(() => session.server.send('A short message.'));
  const hook = await count(() => expectQuiet(session.toolHook('PostToolBatch')));
  const command = await count(() => expectQuiet(session.hook('PostToolBatch')));
  // The server's client is this process, so from here on the session's hook commands find it.
  session.env.CLAUDE_PID = String(process.pid);
  const forwarded = await count(() => expectQuiet(session.hook('PostToolBatch')));
  expectNoFailure(world);
  return [
    atMost('Round trips of a send', send, 10),
    atMost('Round trips of a quiet hook', hook, 3),
    atMost('  as a command beside its server', forwarded, hook),
    { measure: '  as a command with no server, which must connect', value: command.toFixed(2) },
  ];
}

/** Leaves a session for the next one to find dead and clear up after. */
async function killSession(world: World): Promise<void> {
  const session = await workingSession(world);
  await session.server.call('claim', { resources: ['left-behind.ts'] });
  session.host.kill('SIGKILL');
  await session.server.kill();
}

async function atDistance(world: World, postgres: string, way: Way, label: string): Promise<Row[]> {
  const proxy = await behindProxy(world, postgres);
  const peer = await world.agent();
  await peer.call('claim', { resources: ['held.ts'] });
  const mail = (text: string) => peer.send(text, { to: ['Far'] });
  const earlier = await world.agent({ env: { AGENT_MESSAGING_NAME: 'Far' } });
  await earlier.close();
  await mail('waiting-mail');
  await killSession(world);
  proxy.delayMs = DISTANCE_MS;

  // A server rings the bell of the process that started it, which is this one.
  const env = { CLAUDE_PID: String(process.pid), AGENT_MESSAGING_NAME: 'Far' };
  const session = new HookedSession(world, 'claude', { env });
  let slowest = 0;
  async function run(event: string, fields = {}, by = way) {
    const start = performance.now();
    const answer = await session[by](event, fields);
    slowest = Math.max(slowest, performance.now() - start);
    return answer;
  }
  async function row(what: string, works: () => Promise<boolean>): Promise<Row> {
    slowest = 0;
    const lastFailure = () => recentHookFailures(world.store).at(-1);
    const before = lastFailure();
    // A hook that gives up is silent, which could pass for having nothing to repeat.
    const worked = (await works().catch((error) => void console.error(String(error)))) && lastFailure() === before;
    return {
      measure: `${DISTANCE_MS} ms away, ${label}: ${what}`,
      value: `${worked ? 'works' : 'fails'}, slowest hook ${slowest.toFixed(0)} ms`,
      target: `works, <= ${HOOK_LIMIT_MS} ms`,
      met: worked === true && slowest <= HOOK_LIMIT_MS,
    };
  }

  await session.connect(env);
  return [
    await row('briefing with mail', async () => {
      const { context } = await run('SessionStart', { source: 'startup' });
      return ['You are Far', peer.name, 'waiting-mail'].every((part) => context.includes(part));
    }),
    await row('mail exactly once', async () => {
      await mail('first-mail');
      const given = [await run('PostToolBatch'), await run('PostToolBatch')].map(({ context }) => context);
      // A delivery that was never confirmed would only come again when its lease ends, so ask the store too.
      const isSeen = async () => /\bseen\b.*first-mail/.test(await peer.call('read_messages'));
      return (
        given[0].includes('first-mail') && !given[1].includes('first-mail') && until(isSeen, 'a receipt', PATIENCE_MS)
      );
    }),
    await row('denial', async () => isDenial(await run('PreToolUse', editOf('held.ts')))),
    await row('wake', async () => {
      // Only a start hook that is a command gives the client a bell to watch.
      const { json } = await run('SessionStart', { source: 'resume' }, 'hook');
      const [bell] = json.hookSpecificOutput?.watchPaths ?? [];
      if (!bell) return false;
      await run('UserPromptSubmit', { prompt: 'Go on.' });
      await run('Stop');
      const before = statSync(bell).mtimeMs;
      await mail('second-mail');
      await until(() => statSync(bell).mtimeMs !== before, 'the bell', PATIENCE_MS);
      // The hook of a watched file is always a command.
      const { code } = await run('FileChanged', {}, 'hook');
      return code === 2 && (await run('UserPromptSubmit', { prompt: WAKE_NOTICE })).context.includes('second-mail');
    }),
  ];
}

export const distance: Scenario = {
  name: 'distance',
  about: 'round trips to PostgreSQL, and a session whose database is far away, through a delaying proxy on loopback',
  run: () =>
    withPostgres(async (postgres) => [
      ...(await inWorld((world) => roundTrips(world, postgres))),
      ...(await inWorld((world) => atDistance(world, postgres, 'hook', 'as a command'))),
      ...(await inWorld((world) => atDistance(world, postgres, 'toolHook', 'through the server'))),
    ]),
};
