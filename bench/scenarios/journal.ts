import { execFile } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { figure } from '../../src/base/text.js';
import { Journal } from '../../src/journal/journal.js';
import type { HookedSession } from '../../test/support/session.js';
import type { World } from '../../test/support/world.js';
import { commandOf, editOf, expectNoFailure, expectQuiet, isDenial, workingSession } from '../support/hooks.js';
import { compare, median, seconds, timing } from '../support/measure.js';
import { largeRepository, sourceFile } from '../support/repository.js';
import { atMost, inWorld, none, type Row, type Scenario } from '../support/scenario.js';

const ROUNDS = 21;
const FORMATTED = 2000;

const ms = async (work: () => Promise<unknown>): Promise<number> => 1000 * (await seconds(work));

async function edit(session: HookedSession, path: string, text: string): Promise<void> {
  await session.toolHook('PreToolUse', editOf(path));
  writeFileSync(path, text);
  await session.toolHook('PostToolBatch');
}

/** The command changes a file that is uncommitted already, as most do. */
async function aroundCommand(world: World, files: number): Promise<Row[]> {
  largeRepository(world, files);
  const [peer, session] = [await workingSession(world), await workingSession(world)];
  for (const [at, editor] of [session, peer, session, peer].entries())
    await edit(editor, sourceFile(world, at), '// Changed\n');
  const status = timing(1, () => promisify(execFile)('git', ['status'], { cwd: world.project, env: world.env }));
  const send = timing(5, () => session.server.send('A short message.'));
  const allowance = async (): Promise<number> => 1.5 * (await status()) + 5 * (await send());
  let count = 0;
  const hooks = (timed: 'before' | 'after') => async (): Promise<number> => {
    const before = await ms(() => session.toolHook('PreToolUse', commandOf('npm run generate')));
    appendFileSync(sourceFile(world, 0), `// ${++count}\n`);
    const after = await ms(() => expectQuiet(session.toolHook('PostToolBatch')));
    return { before, after }[timed];
  };
  const rows: Row[] = [];
  for (const timed of ['before', 'after'] as const) {
    const { b, ratio } = await compare(ROUNDS, allowance, hooks(timed));
    rows.push(
      atMost(
        `${figure(files)} files: the hook ${timed} (${b.toFixed(1)} ms), against 1.5 \`git status\` and 5 sends`,
        ratio,
        1,
      ),
    );
  }
  expectNoFailure(world);
  return rows;
}

async function afterFormatter(world: World): Promise<Row[]> {
  largeRepository(world, FORMATTED);
  const [owner, peer] = [await workingSession(world), await workingSession(world)];
  async function writeAll(command: string, line: string): Promise<number> {
    await owner.toolHook('PreToolUse', commandOf(command));
    for (let at = 0; at < FORMATTED; at++) writeFileSync(sourceFile(world, at), `// ${at}\n${line.repeat(20)}`);
    return ms(() => owner.toolHook('PostToolBatch'));
  }
  await writeAll('npm run generate', 'call(one,two)\n');
  const recording = await writeAll('npm run format', 'call(one, two);\n');
  const isDenied = isDenial(await peer.toolHook('PreToolUse', commandOf('git reset --hard')));
  expectNoFailure(world);
  return [
    {
      measure: `The hook after a formatter has changed ${figure(FORMATTED)} uncommitted files`,
      value: `${recording.toFixed(0)} ms`,
    },
    none('Resets let through then', Number(!isDenied)),
  ];
}

/** A session whose journal has so many versions, a hundred of each file. Its edits give the milliseconds of their two hooks. */
async function editorWith(world: World, entries: number): Promise<() => Promise<number>> {
  largeRepository(world, 100);
  const session = await workingSession(world);
  for (let round = 0; round < entries / 100; round++) {
    await session.toolHook('PreToolUse', commandOf('npm run generate'));
    for (let at = 0; at < 100; at++) writeFileSync(sourceFile(world, at), `// ${at}\nconst round = ${round};\n`);
    await session.toolHook('PostToolBatch');
  }
  const { tables } = await Journal.open(world.store, world.project);
  if (tables.all('SELECT 1 FROM copies').length < entries) throw new Error('The journal has too few entries.');
  let count = 0;
  const once = (): Promise<number> => ms(() => edit(session, sourceFile(world, 0), `// 0\nconst edit = ${++count};\n`));
  return async () => median([await once(), await once(), await once()]);
}

async function withAge(young: World, old: World): Promise<Row[]> {
  const { b, ratio } = await compare(ROUNDS, await editorWith(young, 100), await editorWith(old, 10_000));
  return [atMost(`An edit after 10,000 entries (${b.toFixed(1)} ms), against one after 100`, ratio, 2)];
}

export const journal: Scenario = {
  name: 'journal',
  about: 'the looks around a command that may write and around an edit, through the running server',
  run: async () => [
    ...(await inWorld((world) => aroundCommand(world, 1000))),
    ...(await inWorld((world) => aroundCommand(world, 100_000))),
    ...(await inWorld(afterFormatter)),
    ...(await inWorld((young) => inWorld((old) => withAge(young, old)))),
  ],
};
