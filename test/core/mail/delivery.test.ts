import fc from 'fast-check';
import { expect } from 'vitest';
import { processRef } from '../../../src/base/processes.js';
import { textsIn } from '../../support/flood.js';
import { idsIn, range, test } from '../../support/test.js';
import { ERAS } from '../../support/world.js';

const KEPT = 100;
const who = fc.nat(2);
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constantFrom('chatter', 'to', 'mention', 'reply'),
      who,
      other: who,
      big: fc.boolean(),
    }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('flood'), who, count: fc.integer({ min: 20, max: 130 }) }) },
  {
    weight: 5,
    arbitrary: fc.record({
      kind: fc.constantFrom('wait', 'wait', 'read', 'other'),
      who,
      count: fc.integer({ min: 1, max: 30 }),
      fate: fc.constantFrom('arrives', 'arrives', 'cancelled', 'cancelled late', 'crash'),
    }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constantFrom('leave', 'restart', 'stand-in'), who }) },
);

/** The rules as sets: what each agent must still be given, and how much chatter it lost to pruning. */
class Model {
  agents = range(3).map(() => ({ mail: new Set(), chatter: new Set(), pruned: 0 }));
  senders = new Map();
  lengths = new Map();
  /** For each agent, how many characters it has had of a message. */
  progress = range(3).map(() => new Map());

  sent(id, sender, recipient, addressed) {
    this.senders.set(id, sender);
    for (const [index, agent] of this.agents.entries()) {
      if (index !== sender && (index === recipient || !addressed))
        agent[index === recipient ? 'mail' : 'chatter'].add(id);
    }
  }

  prune(lastId) {
    for (const agent of this.agents) {
      for (const id of agent.chatter) if (id <= lastId - KEPT && agent.chatter.delete(id)) agent.pruned++;
    }
  }

  given(index, text, listed) {
    const agent = this.agents[index];
    for (const [id, { length }] of textsIn(text)) {
      const isListed = listed.includes(id);
      if (!isListed) expect(agent.mail.has(id) || agent.chatter.has(id), `#${id} was repeated`).toBe(true);
      const before = this.progress[index].get(id) ?? 0;
      const given = isListed ? Math.max(before, length) : before + length;
      this.progress[index].set(id, given);
      if (!isListed) expect(given, `a part of #${id} was repeated`).toBeLessThanOrEqual(this.lengths.get(id));
      // A listing that is cut completes nothing.
      if ((isListed ? length : given) === this.lengths.get(id)) agent.mail.delete(id) || agent.chatter.delete(id);
    }
    agent.pruned -= Number(/^(\d+) message\(s\) of chatter were pruned/m.exec(text)?.[1] ?? 0);
    expect(Number(/(\d+) more of your mail/.exec(text)?.[1] ?? 0)).toBe(agent.mail.size);
    expect(Number(/(\d+) of chatter\./.exec(text)?.[1] ?? 0)).toBe(agent.chatter.size + agent.pruned);
  }
}

async function play(sim, cwd, run, steps) {
  // Each call reads all agents of its server, so the runs do not share one.
  const server = processRef(sim.world.idleProcess().pid);
  const start = (index, generation) =>
    sim.session({
      cwd,
      server,
      id: `${run}-${index}-${generation}`,
      env: { AGENT_MESSAGING_NAME: `a${run}-${index}`, MCP_MESSAGE_RETENTION_LIMIT: String(KEPT) },
    });
  const sessions = range(3).map((index) => start(index, 0));
  const model = new Model();
  const enter = (index) =>
    sessions[index].connection.visit(
      undefined,
      async (tx, { room }) => (await tx.get('SELECT last_id FROM rooms WHERE key = $1', room.key)).last_id,
    );
  for (const index of range(3)) await enter(index);

  async function send(who, args, recipient) {
    const { text } = await sessions[who].raw('send_message', args);
    const id = Number(/sent: #(\d+)/.exec(text)[1]);
    model.sent(id, who, recipient, args.to !== undefined);
    model.lengths.set(id, args.message.length);
    model.prune(id);
    model.given(who, text, []);
  }

  async function look({ kind, who, count, fate }) {
    const call = {
      wait: ['wait_for_messages', { timeout_seconds: 0 }],
      read: ['read_messages', { count }],
      other: ['get_agent_names'],
    }[kind];
    const { text, handover } = await sessions[who].prepare(...call);
    if (fate === 'crash') sim.now += 31_000;
    else if (fate === 'cancelled') await handover?.abandon();
    else await handover?.confirm();
    if (fate === 'cancelled late') await handover?.revoke();
    if (fate === 'arrives') model.given(who, text, kind === 'read' ? idsIn(text.split('\nMail for you:')[0]) : []);
    return text;
  }

  /** Another session takes the name, reads all that there is and leaves. Then the first is resumed. */
  async function standIn(who, number) {
    const other = start(who, `stand-in-${number}`);
    while (idsIn(await other.check()).length > 0);
    await other.close();
    // Chatter that was pruned before its return is not counted for a resumed session.
    model.prune((await enter(who)) - 1);
    model.agents[who].pruned = 0;
  }

  for (const [number, next] of steps.entries()) {
    const { kind, who, other } = next;
    const lastId = await enter(who);
    model.prune(lastId);
    const message = next.big ? 'x'.repeat(9000) : 'x';
    const name = `a${run}-${other}`;
    const parent = [...model.senders].findLast(([id, sender]) => sender === other && id > lastId - KEPT)?.[0];
    if (kind === 'flood') for (const _ of range(next.count)) await send(who, { message });
    else if (kind === 'to' && other !== who) await send(who, { message, to: [name] }, other);
    else if (kind === 'mention') await send(who, { message: `@${name} ${message}` }, other);
    else if (kind === 'reply' && parent) await send(who, { message, reply_to: parent }, other);
    else if (other !== undefined) await send(who, { message });
    else if (next.fate) await look(next);
    else await sessions[who].close();
    if (kind === 'stand-in' || kind === 'restart') model.progress[who].clear();
    if (kind === 'stand-in') await standIn(who, number);
    if (kind !== 'restart') continue;
    sessions[who] = start(who, number + 1);
    await enter(who);
    Object.assign(model.agents[who], { chatter: new Set(), pruned: 0 });
  }

  for (const index of range(3)) await enter(index);
  model.prune(await enter(0));
  for (const who of range(3)) {
    while (idsIn(await look({ kind: 'wait', who, fate: 'arrives' })).length > 0);
    expect(model.agents[who]).toEqual({ mail: new Set(), chatter: new Set(), pruned: 0 });
  }
  for (const session of sessions) await session.close();
}

test('whatever happens, no message is skipped, none is repeated without a fault, and the counts are exact', async ({
  sim,
  world,
}) => {
  let run = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 60 }), (steps) =>
    play(sim, world.folder(`room-${++run}`), run, steps),
  );
  await fc.assert(property, { seed: 3, numRuns: 80, endOnFailure: true });
});

test.for(ERAS)(
  'three agents send 200 each while a fourth waits twice over and cancels (%s)',
  async (era, { world }) => {
    const reader = await world.agent({ era });
    const senders = [await world.agent(), await world.agent(), await world.agent()];
    const given = [];
    const done = new AbortController();
    const wait = async (signal) => {
      const text = await reader.call('wait_for_messages', { timeout_seconds: 50 }, { signal }).catch(() => '');
      given.push(...(text.match(/sender\d:\d+/g) ?? []));
      if (given.length >= 600) done.abort();
    };
    // Each wait has a signal of its own, so that only a wait in progress is ever cancelled.
    const loop = async (cancelEvery) => {
      for (let turn = 1; !done.signal.aborted; turn++) {
        const own = new AbortController();
        const cancel = () => own.abort();
        done.signal.addEventListener('abort', cancel);
        let live = true;
        const waiting = wait(own.signal);
        if (turn % cancelEvery === 0 && turn <= 4 * cancelEvery) setImmediate(() => live && cancel());
        await waiting;
        live = false;
        done.signal.removeEventListener('abort', cancel);
      }
    };
    const sending = senders.map(async (sender, index) => {
      for (const number of range(200))
        await sender.send(`sender${index}:${number}`, index === 0 ? {} : { to: ['Hans'] });
    });
    await Promise.all([loop(3), loop(Infinity), ...sending]);
    expect(given.toSorted()).toEqual(
      range(3)
        .flatMap((index) => range(200).map((number) => `sender${index}:${number}`))
        .sort(),
    );
  },
);
