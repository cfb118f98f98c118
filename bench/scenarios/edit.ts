import type { World } from '../../test/support/world.js';
import { compareCalls } from '../support/measure.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const ROUNDS = 241;
const MAX_RATIO = 3;

/** Files, folders and globs in equal parts, many of them close to the file that is edited. */
const resource = (n: number): string =>
  [`src/part${n % 10}/file${n}.ts`, `src/module${n}/`, `**/widget${n}/*.ts`, `src/**/*.kind${n}.ts`][n % 4];

async function measure(world: World): Promise<Row[]> {
  world.repository();
  const [holder, editor] = [await world.agent(), await world.agent({ client: 'claude-code' })];
  for (let first = 0; first < 1000; first += 100) {
    await holder.call('claim', { resources: Array.from({ length: 100 }, (_, index) => resource(first + index)) });
  }
  // As in any session, a prompt comes first, and with it the journal's first look.
  await editor.call('hook', {
    client: 'claude',
    hook_event_name: 'UserPromptSubmit',
    session_id: 'bench',
    prompt: 'Go on.',
  });
  const check = (file_path: string) =>
    editor.call('hook', {
      client: 'claude',
      hook_event_name: 'PreToolUse',
      session_id: 'bench',
      tool_name: 'Edit',
      tool_input: { file_path },
    });
  if (!(await check('lib/widget998/a.ts')).includes('"deny"')) throw new Error('A claimed file was not denied.');

  let checked = 0;
  const { a, b, ratio } = await compareCalls(
    ROUNDS,
    () => editor.send('A short message.'),
    () => check(`src/part1/free${checked++ % 100}.ts`),
  );
  return [
    { measure: 'A send', value: `${a.toFixed(2)} ms` },
    { measure: 'The check of an edit', value: `${b.toFixed(2)} ms` },
    atMost('Check against send', ratio, MAX_RATIO),
  ];
}

export const edit: Scenario = {
  name: 'edit',
  about: "an edit's hook against 1,000 claims, through the running server",
  run: () => inWorld(measure),
};
