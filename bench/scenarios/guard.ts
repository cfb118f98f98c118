import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { figure } from '../../src/base/text.js';
import type { World } from '../../test/support/world.js';
import { commandOf, editOf, expectNoFailure, expectQuiet, isDenial, workingSession } from '../support/hooks.js';
import { compare, compareCalls, timing } from '../support/measure.js';
import { largeRepository, sourceFile } from '../support/repository.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const FILES = 100_000;
const ROUNDS = 21;
const READING_ROUNDS = 241;
const READING = 'git log --oneline -5 && grep -rn "login" src | head -20';

async function measure(world: World): Promise<Row[]> {
  largeRepository(world, FILES);
  const [peer, session] = [await workingSession(world), await workingSession(world)];
  for (const [part, editor] of [peer, session, peer, session, peer].entries()) {
    const path = sourceFile(world, part);
    await editor.toolHook('PreToolUse', editOf(path));
    writeFileSync(path, '// Changed\n');
    await editor.toolHook('PostToolBatch');
  }
  const check = (command: string) => session.toolHook('PreToolUse', commandOf(command));

  const reading = await compareCalls(
    READING_ROUNDS,
    () => session.server.send('A short message.'),
    () => expectQuiet(check(READING)),
  );
  const staging = await compare(
    ROUNDS,
    timing(1, () => promisify(execFile)('git', ['status'], { cwd: world.project, env: world.env })),
    timing(1, async () => {
      if (!isDenial(await check('git add -A'))) throw new Error("Staging a peer's work was not denied.");
    }),
  );
  expectNoFailure(world);
  return [
    {
      measure: 'A send, and the check of a command that only reads',
      value: `${reading.a.toFixed(2)} ms, ${reading.b.toFixed(2)} ms`,
    },
    atMost('Check against send', reading.ratio, 1),
    {
      measure: '`git status`, and the check of `git add -A`',
      value: `${staging.a.toFixed(0)} ms, ${staging.b.toFixed(0)} ms`,
    },
    atMost('Check against `git status`', staging.ratio, 1.5),
  ];
}

export const guard: Scenario = {
  name: 'guard',
  about: `the check of a shell command through the running server, among ${figure(FILES)} files`,
  run: () => inWorld(measure),
};
