import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { PROGRAM, type World } from '../../test/support/world.js';
import { compare, seconds } from '../support/measure.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';

const ROUNDS = 101;
const MAX_RATIO = 1.7;

async function measure(world: World): Promise<Row[]> {
  world.repository();
  await world.agent();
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
    ROUNDS,
    () => node(empty),
    () => node(PROGRAM, 'hook', 'gemini'),
  );
  const failures = recentHookFailures(world.store);
  if (failures.length > 0) throw new Error(`The hook was silent because it failed: ${failures[0]}`);
  return [
    { measure: 'An empty Node process', value: `${(a * 1000).toFixed(1)} ms` },
    { measure: 'The command hook', value: `${(b * 1000).toFixed(1)} ms` },
    { measure: 'Hook against empty', value: ratio.toFixed(2), target: `<= ${MAX_RATIO}`, met: ratio <= MAX_RATIO },
  ];
}

export const hook: Scenario = {
  name: 'hook',
  about: 'the command hook with nothing to deliver',
  run: () => inWorld(measure),
};
