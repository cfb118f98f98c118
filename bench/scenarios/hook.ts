import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { PROGRAM, type World } from '../../test/support/world.js';
import { compare, seconds } from '../support/measure.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const ROUNDS = 101;
const ROUNDS_ALONE = 31;
const MAX_RATIO = 1.7;

async function measure(world: World, hasServer: boolean): Promise<Row[]> {
  world.repository();
  // A server takes the hooks of the process that started it, and no others.
  const otherClient = ['python3', '-c', 'import subprocess, sys; subprocess.run(sys.argv[1:])'];
  await world.agent({ command: [...otherClient, process.execPath, PROGRAM] });
  if (hasServer) await world.agent({ client: 'gemini-cli-mcp-client' });
  const input = JSON.stringify({ hook_event_name: 'AfterTool', session_id: 'bench', cwd: world.project });
  const node = (...args: string[]) =>
    seconds(async () => {
      const { status, stdout } = spawnSync(process.execPath, args, { input, env: world.env, cwd: world.project });
      if (status !== 0 || stdout.length > 0) throw new Error(`Expected silence, but got ${status}: ${stdout}`);
    });
  // A session's first hook tells the person its agent's name.
  await world.run(['hook', 'gemini'], { input });
  const empty = join(world.root, 'empty.js');
  writeFileSync(empty, '');
  const { a, b, ratio } = await compare(
    hasServer ? ROUNDS : ROUNDS_ALONE,
    () => node(empty),
    () => node(PROGRAM, 'hook', 'gemini'),
  );
  const failures = recentHookFailures(world.store);
  if (failures.length > 0) throw new Error(`The hook was silent because it failed: ${failures[0]}`);
  const times = `${(b * 1000).toFixed(1)} ms), against an empty Node (${(a * 1000).toFixed(1)} ms)`;
  return [
    hasServer
      ? atMost(`Beside its server (${times}`, ratio, MAX_RATIO)
      : { measure: `With no server (${times}`, value: ratio.toFixed(2) },
  ];
}

export const hook: Scenario = {
  name: 'hook',
  about: 'the command hook with nothing to deliver',
  run: async () => [
    ...(await inWorld((world) => measure(world, true))),
    ...(await inWorld((world) => measure(world, false))),
  ],
};
