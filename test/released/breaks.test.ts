// The breaks that the changelog announces, by name. Each is real, and its upgrade step gives the release's result again.
import { expect } from 'vitest';
import { until } from '../support/world.js';
import { CHECKOUT, releaseNamed } from './support/releases.js';
import { test } from './support/test.js';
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
];

test.for(BREAKS.map((one) => [one.name, one]))('%s', async ([, { last, works }], { machine }) => {
  const [released, current, afterStep] = await Promise.all([
    works(machine(releaseNamed(last).folder), false),
    works(machine(CHECKOUT), false),
    works(machine(CHECKOUT), true),
  ]);
  expect({ released, current, afterStep }).toEqual({ released: true, current: false, afterStep: true });
});
