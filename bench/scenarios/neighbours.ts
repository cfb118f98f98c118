import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { conflicts } from '../../src/core/claims/conflicts.js';
import { LIMITS } from '../../src/core/limits.js';
import { Simulation } from '../../test/support/simulation.js';
import { until, type World } from '../../test/support/world.js';
import { editOf, isDenial, workingSession } from '../support/hooks.js';
import { percentile, seconds } from '../support/measure.js';
import { atMost, inWorld, none, type Row, type Scenario } from '../support/scenario.js';

const SEND_EVERY_MS = 10;
const QUIET_MS = 3000;
/** Short loads are repeated for this long, so that there are enough sends for a percentile. */
const LOAD_MS = 3000;
/** The caller gives up on a claim after this long. */
const CLAIM_LIMIT_MS = 15_000;
const MOST_SLOWDOWN = 20;
const WORKTREES = 30;
const AGENTS = 80;
const BUILD_FILES = 200;
const SCAN_LIMIT_MS = 120_000;

const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));

/** Gives a function that runs a load while two agents of another project send, and try to edit a claimed file. */
async function bystanders(world: World): Promise<(label: string, load: () => Promise<unknown>) => Promise<Row[]>> {
  const cwd = world.repository(world.folder('other'));
  const sender = await world.agent({ cwd });
  await sender.call('claim', { resources: ['held.ts'] });
  const editor = await workingSession(world, cwd);
  for (let sent = 0; sent < 300; sent++) await sender.send('Warming up.');

  async function during(load: () => Promise<unknown>) {
    const seen = { sends: [] as number[], failed: 0, edits: 0, allowed: 0 };
    let running = true;
    async function repeat(pauseMs: number, step: () => Promise<unknown>): Promise<void> {
      for (; running; await sleep(pauseMs)) await step();
    }
    async function edit(way: 'hook' | 'toolHook'): Promise<void> {
      if (!isDenial(await editor[way]('PreToolUse', editOf('held.ts')))) seen.allowed++;
      seen.edits++;
    }
    // A send does not wait for the one before, or a long stall would count as one slow send among many quick ones.
    const sends: Promise<unknown>[] = [];
    const send = () => seconds(() => sender.send('A short message.').catch(() => seen.failed++));
    await Promise.all([
      load().finally(() => {
        running = false;
      }),
      repeat(SEND_EVERY_MS, async () => sends.push(send().then((took) => seen.sends.push(took * 1000)))),
      repeat(50, () => edit('toolHook')),
      repeat(500, () => edit('hook')),
    ]);
    await Promise.all(sends);
    return { ...seen, p99: percentile(seen.sends, 0.99) };
  }

  return async (label, load) => {
    const quiet = await during(() => sleep(QUIET_MS));
    const { p99, failed, edits, allowed } = await during(load);
    return [
      atMost(
        `${label}: a send against quiet (${quiet.p99.toFixed(1)} ms, ${p99.toFixed(1)} ms)`,
        p99 / quiet.p99,
        MOST_SLOWDOWN,
      ),
      none('  failed sends', failed),
      none(`  claimed edits allowed, of ${edits}`, allowed),
    ];
  };
}

/** As long as the limits allow, with as many wildcards. No two match one path, which only a full comparison shows. */
function longGlob(mark: string): string {
  const run = 'a'.repeat(Math.floor(LIMITS.shortText / LIMITS.wildcards) - 6);
  return `${times(LIMITS.wildcards - 1, () => `*${run}`).join('')}/${mark}/*`;
}

interface ClaimCase {
  label: string;
  held: string[];
  asked: string[];
  mustBeGranted?: boolean;
}

/** As many long globs on each side as can be compared within the limit on steps. */
function justUnderLimit(): ClaimCase {
  const meter = { steps: 0 };
  const glob = (mark: string) => ({ kind: 'glob', pattern: `/${longGlob(mark)}` }) as const;
  conflicts(glob('h10'), glob('c10'), meter);
  const pairs = (0.97 * LIMITS.comparisonSteps) / meter.steps;
  const held = Math.floor(Math.sqrt(pairs));
  const asked = Math.floor(pairs / held);
  return {
    label: `${asked} long globs against ${held}, just under the limit`,
    held: times(held, (index) => longGlob(`h${index}`)),
    asked: times(asked, (index) => longGlob(`c${index}`)),
    mustBeGranted: true,
  };
}

const CLAIMS: ClaimCase[] = [
  {
    label: '100 globs against 900 folders',
    held: times(LIMITS.claims - LIMITS.resources, (index) => `packages/module${index}/source/`),
    asked: times(LIMITS.resources, (index) => `*/*/*a*b*c*/kind${index}/*`),
  },
  // A product that refuses the largest claim quickly is slowest on a smaller one.
  ...[3, 10, LIMITS.resources].map((count) => ({
    label: `${count} long globs against ${count}`,
    held: times(count, (index) => longGlob(`h${index}`)),
    asked: times(count, (index) => longGlob(`c${index}`)),
  })),
];

async function duringClaim(world: World, { label, held, asked, mustBeGranted }: ClaimCase): Promise<Row[]> {
  const watch = await bystanders(world);
  const [holder, claimer] = [await world.agent(), await world.agent()];
  for (let first = 0; first < held.length; first += LIMITS.resources) {
    await holder.call('claim', { resources: held.slice(first, first + LIMITS.resources) });
  }
  let outcome = '';
  async function claim(): Promise<void> {
    const start = performance.now();
    const result = await claimer.raw('claim', { resources: asked }, { timeout: CLAIM_LIMIT_MS }).catch(() => undefined);
    const verdict = !result ? 'given up' : result.isError ? 'refused' : 'granted';
    outcome = `${verdict} after ${Math.round(performance.now() - start)} ms`;
    if (!result) await claimer.kill();
    else if (!result.isError) await claimer.call('release');
  }
  const rows = await watch(label, async () => {
    for (const end = performance.now() + LOAD_MS; performance.now() < end; ) await claim();
  });
  const verdict = mustBeGranted && { target: 'granted', met: outcome.startsWith('granted') };
  return [...rows, { measure: '  the claim itself', value: outcome, ...verdict }];
}

async function duringScan(world: World): Promise<Row[]> {
  const watch = await bystanders(world);
  world.repository();
  const tops = times(WORKTREES, (index) => world.worktree(`branch${index}`));
  for (const [index, top] of tops.entries()) {
    world.git(top, 'commit', '--allow-empty', '-m', `Work ${index}`);
    const build = world.folder(`branch${index}`, 'build');
    for (let file = 0; file < BUILD_FILES; file++)
      writeFileSync(join(build, `${file}.js`), `// ${index} ${file}\n`.repeat(100));
  }
  // The peers only have to be there, so they live in this process. That also leaves the scan to the one real server.
  const peers = new Simulation(world, { clock: Date.now });
  for (let index = 1; index < AGENTS; index++) await peers.agent({ cwd: tops[index % WORKTREES] });
  const scanner = await world.server({ era: '2025', cwd: tops[0] });

  let [took, longestPing] = [0, 0];
  async function scan(): Promise<void> {
    let done = false;
    const isWarned = async (): Promise<boolean> => {
      await sleep(200);
      return (await scanner.call('wait_for_messages', { timeout_seconds: 0 })).includes('also changed build/');
    };
    const warned = seconds(() => until(isWarned, 'the warning of an overlap', SCAN_LIMIT_MS)).finally(() => {
      done = true;
    });
    for (; !done; await sleep(10)) longestPing = Math.max(longestPing, await seconds(() => scanner.client.ping()));
    took = await warned;
  }
  return [
    ...(await watch(`A scan of ${WORKTREES} worktrees with ${AGENTS} agents`, scan)),
    { measure: '  until the warning', value: `${took.toFixed(1)} s` },
    { measure: "  the scanning server's longest stall", value: `${(longestPing * 1000).toFixed(0)} ms` },
  ];
}

export const neighbours: Scenario = {
  name: 'neighbours',
  about: 'sends (99th percentile) and claimed edits in one project, during the costliest work in another',
  async run() {
    const rows: Row[] = [];
    for (const each of [...CLAIMS, justUnderLimit()])
      rows.push(...(await inWorld((world) => duringClaim(world, each))));
    return [...rows, ...(await inWorld(duringScan))];
  },
};
