// Three consecutive commits of this project, applied by three agents that commit nothing. The commits say what is right.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { CHECKOUT } from '../../released/support/releases.js';
import { NAMES, withTeam } from './team.js';

export const history = (...args) => execFileSync('git', args, { cwd: CHECKOUT, maxBuffer: 2 ** 28 });
const listOf = (output) => String(output).split('\0').filter(Boolean);
const PATCH = ['diff-tree', '-p', '--binary', '--no-renames'];

/** The repository gets only the files that the three commits touch. */
function runEndingIn(last) {
  const commits = [3, 2, 1, 0].map((back) => `${last}~${back}`);
  const changes = NAMES.map((_, at) => ({
    paths: listOf(history('diff-tree', '-r', '-z', '--name-only', commits[at], commits[at + 1])),
    patch: history(...PATCH, commits[at], commits[at + 1]),
  }));
  const paths = new Set(changes.flatMap((change) => change.paths));
  const empty = String(history('hash-object', '-t', 'tree', '/dev/null')).trim();
  return {
    start: history(...PATCH, empty, commits[0], '--', ...paths),
    changes,
    trees: commits.map((commit) => listOf(history('ls-tree', '-r', '-z', commit, '--', ...paths))),
  };
}

/** How often each line of a patch is added, less how often it is removed. Any reading of one change gives the same. */
function balanceOf(patch) {
  const counts = new Map();
  let file = '';
  for (const line of String(patch).split('\n')) {
    if (line.startsWith('diff --git ')) file = line;
    else if (/^[-+](?!(--|\+\+) ([ab]\/|\/dev\/null))/.test(line)) {
      const key = `${file.split(' ').at(-1)}: ${line.slice(1)}`;
      counts.set(key, (counts.get(key) ?? 0) + (line[0] === '+' ? 1 : -1));
    }
  }
  return Object.fromEntries([...counts].filter(([, count]) => count !== 0));
}

const scriptFor = ({ paths, patch }) => `python3 - <<'EOF'
import subprocess
paths = ${JSON.stringify(paths)}
patch = ${JSON.stringify(String(patch))}
subprocess.run(["git", "apply", "--allow-empty"] + ["--include=" + path for path in paths], input=patch.encode(), check=True)
EOF`;

function applied({ start, changes }, play) {
  return withTeam({}, async (team) => {
    const options = { cwd: team.top, env: team.world.env, stdio: 'pipe' };
    execFileSync('git', ['apply', '--allow-empty', '--index'], { ...options, input: start });
    team.git('commit', '--allow-empty', '-m', 'Start');
    await team.arrive();
    for (const [at, input] of changes.map(scriptFor).entries())
      await team.call(NAMES[at], input, () => execFileSync('bash', [], { ...options, input }));
    return play(team);
  });
}

function treeOnDisk({ top, world }) {
  const env = { ...world.env, GIT_INDEX_FILE: `${world.root}/index` };
  return String(execFileSync('sh', ['-c', 'git add -Af && git write-tree'], { cwd: top, env })).trim();
}

const entriesOf = (team, tree) => listOf(team.git('ls-tree', '-r', '-z', tree));

/** Each throws if the result is wrong. */
export const PLAYS = {
  async 'commits in order'(team, { trees }) {
    for (const [at, name] of NAMES.entries()) {
      assert.equal(await team.ask('commit', name), undefined);
      assert.deepEqual(entriesOf(team, 'HEAD'), trees[at + 1], `${name}'s commit is not the original`);
    }
    assert.equal(team.git('status', '--porcelain'), '');
  },
  async 'undoes in reverse'(team, { trees }) {
    for (const [at, name] of [...NAMES.entries()].reverse()) {
      assert.equal(await team.ask('undo', name), undefined);
      assert.deepEqual(entriesOf(team, treeOnDisk(team)), trees[at], `Undoing ${name} does not give the earlier tree`);
    }
  },
  async 'out of order'(team, { changes }) {
    const figures = { refused: 0, done: 0 };
    for (const [command, at] of [
      ['commit', 2],
      ['undo', 0],
      ['commit', 1],
    ]) {
      const state = () => ({ head: team.git('rev-parse', 'HEAD').trim(), disk: treeOnDisk(team) });
      const [before, refusal, after] = [state(), await team.ask(command, NAMES[at]), state()];
      figures[refusal ? 'refused' : 'done']++;
      const [changed, kept] = command === 'commit' ? ['head', 'disk'] : ['disk', 'head'];
      assert.equal(after[kept], before[kept]);
      if (refusal) {
        assert.match(refusal, /builds on/);
        assert.equal(after[changed], before[changed]);
        continue;
      }
      const patch = team.git(...PATCH, ...(command === 'undo' ? ['-R'] : []), before[changed], after[changed]);
      const own = command === 'undo' ? patch.replace(/^(diff --git .*) a\//gm, '$1 b/') : patch;
      assert.deepEqual(
        balanceOf(own),
        balanceOf(changes[at].patch),
        `${command} for ${NAMES[at]} is not that one's change`,
      );
    }
    return figures;
  },
};

export function replay(last, play) {
  const run = runEndingIn(last);
  return applied(run, (team) => PLAYS[play](team, run));
}
