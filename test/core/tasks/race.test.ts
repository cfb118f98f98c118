import { expect } from 'vitest';
import { range, test } from '../../support/test.js';

test('of 12 processes that race for one task, exactly one gets it, every time', async ({ world }) => {
  const agents = await Promise.all(range(12).map(() => world.agent()));
  for (const round of range(10)) {
    const id = `T${round + 1}`;
    await agents[0].call('task', { action: 'add', title: id, resources: round % 2 ? [`${id}.ts`] : [] });
    const results = await Promise.all(
      agents.map((agent, n) => agent.raw('task', { action: 'take', ...(n % 3 === 0 && { id }) })),
    );
    const winners = agents.filter((_, n) => results[n].text.includes(`Task taken: ${id}`));
    expect(winners.map(({ name }) => name)).toHaveLength(1);
    expect(await winners[0].call('task', { id })).toContain(`${id} (taken by ${winners[0].name})`);
  }
}, 120_000);
