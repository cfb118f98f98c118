// The breaks that the changelog announces, by name. Each is real, and its upgrade step gives the release's result again.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { until } from '../support/world.js';
import { CHECKOUT, releaseNamed } from './support/releases.js';
import { claudeHook, test } from './support/test.js';
import { configure, hooked } from './support/work.js';

/** `works` says whether a program gets what it got from `last`, with or without the upgrade step. */
const BREAKS = [
  {
    name: 'prompts are for the person only, unless sharePrompts is true',
    last: 'b4b3d37',
    async works(world, withStep) {
      if (withStep) configure(world, { sharePrompts: true });
      await (await hooked(world)).hook('UserPromptSubmit', { prompt: 'Add the cart' });
      return (await (await world.agent()).call('get_agent_names', {})).includes('Add the cart');
    },
  },
  {
    name: 'a message that opens with an unknown @name needs --to all',
    last: 'b4b3d37',
    async works(world, withStep) {
      const hans = await world.agent();
      await world.run(['send', '@Override is missing', ...(withStep ? ['--to', 'all'] : [])]);
      return (await hans.call('heartbeat', {})).includes('@Override is missing');
    },
  },
  {
    name: 'a message to several agents answers a question only with --reply-to',
    last: 'b4b3d37',
    async works(world, withStep) {
      const [hans, friedrich] = [await world.agent(), await world.agent()];
      const asking = hans.call('send_message', { message: 'Ship?', to: ['human'], wait_seconds: 50 });
      const [, id] = await until(async () =>
        /#(\d+) Hans is waiting/.exec(await friedrich.call('get_agent_names', {})),
      );
      await world.cli(['send', 'Yes', ...(withStep ? ['--reply-to', id] : [])]);
      return /^Answer:$/m.test(await asking);
    },
  },
  {
    name: "a claim makes files its holder's only for an agent without hooks",
    last: 'b4b3d37',
    async works(world, withStep) {
      world.repository();
      // The server and the hooks are one agent by the session's id.
      const server = await world.server({ client: 'claude-code', env: { CLAUDE_CODE_SESSION_ID: 'hooked' } });
      await server.call('claim', { resources: ['made.ts'] });
      await claudeHook(world, 'UserPromptSubmit', { prompt: 'Go' });
      const call = { tool_name: 'Write', tool_input: { file_path: `${world.project}/made.ts` } };
      if (withStep) await claudeHook(world, 'PreToolUse', call);
      writeFileSync(`${world.project}/made.ts`, 'made\n');
      if (withStep) await claudeHook(world, 'PostToolBatch');
      return (await world.json('who'))[0].files.includes('made.ts');
    },
  },
  {
    name: "restore replaces a whole file with an agent's copy only when the file is named",
    last: 'b4b3d37',
    async works(world, withStep) {
      world.repository();
      await (await hooked(world)).write('a.ts', 'by Hans\n');
      writeFileSync(`${world.project}/a.ts`, 'by Hans\nby the person\n');
      await world.run(['restore', '--agent', 'Hans', ...(withStep ? ['a.ts'] : [])]);
      return readFileSync(`${world.project}/a.ts`, 'utf8') === 'by Hans\n';
    },
  },
  {
    name: "with company, a command that would stage the person's work must name its files",
    last: 'b4b3d37',
    async works(world, withStep) {
      world.repository();
      const [hans] = [await hooked(world), await hooked(world)];
      writeFileSync(`${world.project}/mine.ts`, 'by the person\n');
      return (await hans.denialOf(withStep ? 'git add mine.ts' : 'git add -A')) === undefined;
    },
  },
  {
    name: "an edit tool that would replace a file with a peer's work must be called again",
    last: 'b4b3d37',
    async works(world, withStep) {
      world.repository();
      const [hans, friedrich] = [await hooked(world), await hooked(world)];
      await hans.write('a.ts', 'by Hans\n');
      const replace = async () => {
        const tool_input = { file_path: `${world.project}/a.ts`, content: 'anew\n' };
        return (await friedrich.hook('PreToolUse', { tool_name: 'Write', tool_input })).json.hookSpecificOutput;
      };
      if (withStep) await replace();
      return (await replace())?.permissionDecision !== 'deny';
    },
  },
  {
    name: 'a reopened task stays for the agent that it was for, until it is assigned to anyone',
    last: 'b4b3d37',
    async works(world, withStep) {
      await world.cli(['task', 'add', 'Deploy', '--to', 'Human']);
      for (const action of ['done', 'drop', ...(withStep ? ['assign'] : [])]) await world.cli(['task', action, 'T1']);
      return (await world.json('task'))[0].to === null;
    },
  },
  {
    name: 'an agent gets a task that it dropped only by its id',
    last: 'b4b3d37',
    async works(world, withStep) {
      const hans = await world.agent();
      await hans.call('task', { action: 'add', title: 'Deploy' });
      for (const action of ['take', 'drop']) await hans.call('task', { action });
      return (await hans.call('task', { action: 'take', ...(withStep && { id: 'T1' }) })).includes('Task taken: T1');
    },
  },
];

test.for(BREAKS.map((one) => [one.name, one]))('%s', async ([, { last, works }], { machine }) => {
  const [released, current, afterStep] = await Promise.all([
    works(machine(releaseNamed(last).folder), false),
    works(machine(CHECKOUT), false),
    works(machine(CHECKOUT), true),
  ]);
  expect({ released, current, afterStep }).toEqual({ released: true, current: false, afterStep: true });
});
