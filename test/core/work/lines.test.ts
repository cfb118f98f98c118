import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { range } from '../../support/test.js';
import { Random } from '../../torture/random.js';
import { Plan } from './plan.js';
import { NAMES, withTeam } from './team.js';

function write(top, before, after) {
  for (const path of Object.keys(before)) if (!after[path]) rmSync(join(top, path));
  for (const [path, { text, isExecutable }] of Object.entries(after)) {
    const file = join(top, path);
    if (before[path]?.text === text && before[path].isExecutable === isExecutable) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, 'latin1');
    chmodSync(file, isExecutable ? 0o755 : 0o644);
  }
}

function onDisk(top) {
  const paths = readdirSync(top, { recursive: true }).filter((path) => !path.startsWith('.git'));
  return Object.fromEntries(
    paths.flatMap((path) => {
      const [file, stats] = [join(top, path), statSync(join(top, path))];
      return stats.isFile()
        ? [[path, { isExecutable: (stats.mode & 0o100) > 0, text: readFileSync(file, 'latin1') }]]
        : [];
    }),
  );
}

const idOf = (text) => createHash('sha1').update(`blob ${text.length}\0${text}`, 'latin1').digest('hex');

/** Reads only those blobs that are not the expected ones. */
function inGit(team, listing, expected) {
  return Object.fromEntries(
    [...listing.matchAll(/(\d+) (?:blob )?(\w+).*?\t(.*?)\0/g)].map(([, mode, id, path]) => {
      const { text = '' } = expected[path] ?? {};
      return [path, { isExecutable: mode === '100755', text: idOf(text) === id ? text : team.git('show', id) }];
    }),
  );
}

async function play(team, plan) {
  const { random, order, maker } = plan;
  const [head, disk] = [new Set(), new Set()];
  let index = new Set();
  write(team.top, {}, plan.files(disk, true));
  team.git('add', '-A');
  if (!maker) team.git('commit', '-m', 'Start');
  await team.arrive();
  const stager = random.pick(['Human', 'Human', ...NAMES]);
  for (const name of order) {
    const [before, after] = [plan.files(disk, true), plan.files(disk.add(name), true)];
    const act = () => write(team.top, before, after);
    if (name === 'Human') act();
    else await team.call(name, `python3 - <<'EOF'\nedit(${JSON.stringify({ ...before, ...after })})\nEOF`, act);
    if (name !== stager) continue;
    team.git('add', '-A');
    index = new Set(disk);
  }

  const done = [];
  for (const name of plan.shuffled(NAMES)) {
    const command = random.pick(['commit', 'undo']);
    const refusal = await team.ask(command, name);
    if (refusal) {
      expect(refusal).toMatch(plan.hasNesting ? /builds on|no uncommitted work/ : /no uncommitted work/);
      if (!refusal.includes('builds on')) expect(plan.files(new Set([...head, name]))).toEqual(plan.files(head));
    } else {
      done.push(command);
      for (const set of command === 'commit' ? [head, index] : []) set.add(name);
      for (const set of command === 'undo' ? [disk, index] : []) set.delete(name);
    }
    const listings = {
      head: maker && head.size === 0 ? team.git('for-each-ref') : team.git('ls-tree', '-r', '-z', 'HEAD'),
      index: team.git('ls-files', '-s', '-z'),
    };
    const expected = { head: plan.files(head), index: plan.files(index), disk: plan.files(disk, true) };
    expect(
      {
        head: inGit(team, listings.head, expected.head),
        index: inGit(team, listings.index, expected.index),
        disk: onDisk(team.top),
      },
      `after ${command} for ${name}; ${order} wrote, and all was staged after ${stager}`,
    ).toEqual(expected);
  }
  return done;
}

const SEEDS = Number(process.env.TEST_SEEDS ?? 6);

test.for([
  ['plain files', {}],
  ['CRLF with autocrlf', { isCrlf: true }],
  ['a first commit', { isFirstCommit: true }],
])(
  "commit and undo change the branch, the index and the files by one author's work exactly: %s",
  async ([name, kind]) => {
    const done = new Set();
    for (const seed of range(SEEDS)) {
      const plan = new Plan(new Random(`${name} ${seed}`), kind);
      const commands = await withTeam({ 'core.autocrlf': String(kind.isCrlf === true) }, (team) => play(team, plan));
      for (const command of commands) done.add(command);
    }
    expect([...done].sort()).toEqual(['commit', 'undo']);
  },
);
