// Agents drain random graphs of tasks while they are killed and frozen.
import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../support/world.js';
import { type Launch, type Result, Server } from './processes.js';
import { Random } from './random.js';
import { type RunRecord, type Span, STORE_BUSY } from './record.js';

const TASKS_IN_GRAPH = 25;
const FILES = ['a.ts', 'b.ts', 'c.ts', 'd.ts', 'e.ts', 'f.ts'];
/** A graph that takes more sessions than this has a task that nobody can get. */
const MOST_SESSIONS = 1500;

interface Planned {
  id: string;
  after: Planned[];
  resources: string[];
  /** From the result of a take until the call that ends it, or the kill. */
  holds: Span[];
  /** When each `done` was called, and when it was acknowledged, if it was. */
  dones: Span[];
}

const isAcknowledged = ({ until }: Span): boolean => until !== Infinity;
const overlap = (a: Span, b: Span): boolean => a !== b && a.from < b.until && b.from < a.until;

function faultsOf(task: Planned, graph: Planned[], state: string | undefined): string[] {
  const { holds, dones, after, resources } = task;
  const rivals = graph.filter((other) => other !== task && other.resources.some((file) => resources.includes(file)));
  const finished = dones.filter(isAcknowledged);
  const checks = {
    'held twice': holds.some((one) => holds.some((other) => overlap(one, other))),
    'held beside a task with the same file': holds.some((one) =>
      rivals.some((rival) => rival.holds.some((other) => overlap(one, other))),
    ),
    'started early': holds.some(({ from }) => after.some((first) => !first.dones.some((done) => done.from < from))),
    'finished twice': finished.length > 1 || holds.some(({ from }) => finished.some(({ until }) => until < from)),
    lost: state !== 'done' || dones.length === 0,
  };
  return Object.entries(checks).flatMap(([fault, found]) => (found ? `task ${fault}: ${task.id}` : []));
}

class Drain {
  readonly #record: RunRecord;
  readonly #launch: Launch;
  readonly #seed: string;
  readonly graph: Planned[] = [];
  #sessions = 0;
  #isEmpty = false;

  constructor(record: RunRecord, launch: Launch, seed: string) {
    this.#record = record;
    this.#launch = launch;
    this.#seed = seed;
  }

  async #call(server: Server, args: object): Promise<Result | undefined> {
    const result = await server.call('task', args);
    this.#record.counts.calls++;
    if (result?.isError && !STORE_BUSY.test(result.text))
      this.#record.faults.push(`unexpected: ${JSON.stringify(args)}: ${result.text}`);
    return result;
  }

  async plan(): Promise<void> {
    const random = new Random(this.#seed);
    const lead = new Server(this.#launch);
    await lead.initialize('torture');
    for (let n = 0; n < TASKS_IN_GRAPH; n++) {
      const after = this.graph.filter(() => random.oneIn(n + 2));
      const resources = FILES.filter(() => random.oneIn(6));
      const added = await this.#call(lead, {
        action: 'add',
        title: `${this.#seed} ${n}`,
        after: after.map(({ id }) => id),
        resources,
      });
      const id = /^Task added: (T\d+)/m.exec(added?.text ?? '')?.[1];
      if (id) this.graph.push({ id, after, resources, holds: [], dones: [] });
    }
    lead.kill();
    await lead.drained;
  }

  /** Takes one task and ends it. False if the session cannot know what it holds, and so must not go on. */
  async #work(server: Server, random: Random, holds: Span[]): Promise<boolean> {
    const taken = await this.#call(server, { action: 'take', wait_seconds: random.oneIn(2) ? 0.05 : 0 });
    if (!taken || taken.isError || server.crashed) return false;
    this.#isEmpty ||= taken.text.includes('None is left to do');
    const task = this.graph.find(({ id }) => taken.text.includes(`Task taken: ${id}\n`));
    if (!task) return true;
    const hold = { from: performance.now(), until: Infinity };
    task.holds.push(hold);
    holds.push(hold);
    await sleep(random.below(60));
    if (server.crashed) return false;
    hold.until = performance.now();
    const done = random.oneIn(5) ? undefined : { from: hold.until, until: Infinity };
    if (done) task.dones.push(done);
    const ended = await this.#call(server, { action: done ? 'done' : 'drop', id: task.id });
    if (done && ended?.isError === false) done.until = performance.now();
    return ended?.isError === false;
  }

  /** The session that follows takes this one's agent over, which reopens its task. */
  async #live(random: Random): Promise<void> {
    const { counts } = this.#record;
    const server = new Server(this.#launch);
    await server.initialize('torture');
    const holds: Span[] = [];
    const freezing = random.oneIn(4) && sleep(random.below(100)).then(() => server.freeze(random.below(600)));
    const working = (async () => {
      while (!this.#isEmpty && (await this.#work(server, random, holds)));
    })();
    await Promise.race([working, Promise.all([freezing, sleep(random.below(700))])]);
    for (const hold of holds) hold.until = Math.min(hold.until, performance.now());
    if (server.inCall) counts.killsInCall++;
    if (server.kill()) counts.serverKills++;
    if (await freezing) counts.freezes++;
    await Promise.all([working, server.drained]);
  }

  async run(agents: number): Promise<void> {
    const seat = async (): Promise<void> => {
      while (!this.#isEmpty && this.#sessions < MOST_SESSIONS)
        await this.#live(new Random(`${this.#seed} ${this.#sessions++}`));
    };
    await Promise.all(Array.from({ length: agents }, seat));
  }
}

/** Drains one graph, and more for as long as `goesOn`. Returns the lines of the report. */
export async function tortureTasks(
  world: World,
  record: RunRecord,
  { seed, agents }: { seed: string; agents: number },
  goesOn: () => boolean,
): Promise<string> {
  const launch = { cwd: world.folder('tasks'), env: world.env };
  const all: Planned[] = [];
  do {
    const drain = new Drain(record, launch, `${seed} graph ${all.length}`);
    await drain.plan();
    await drain.run(agents);
    const stored: { id: string; state: string }[] = JSON.parse(
      await world.cli(['task', '--json'], { cwd: launch.cwd }),
    );
    for (const task of drain.graph)
      record.faults.push(...faultsOf(task, drain.graph, stored.find(({ id }) => id === task.id)?.state));
    all.push(...drain.graph);
  } while (goesOn() && record.faults.length === 0);
  const { freezes, killsInCall } = record.counts;
  return `${all.length} tasks drained in ${all.flatMap(({ holds }) => holds).length} takes, under ${record.kills} more kills (${killsInCall} during a call) and ${freezes} freezes`;
}
