// `npm run replay -- COUNT [LAST]` replays the runs of three commits that end in LAST and in each commit before it.
import { history, PLAYS, replay } from './replay.js';

const [count = '100', last = 'HEAD'] = process.argv.slice(2);
const commits = String(history('log', '--first-parent', '--format=%h', `-${count}`, last)).match(/\w+/g);
const totals = {};
for (const commit of commits)
  for (const play of Object.keys(PLAYS)) {
    const figures = await replay(commit, play).then(
      (more) => ({ right: 1, ...more }),
      (error) => {
        console.log(`${commit}, ${play}: ${error.message.slice(0, 600)}`);
        process.exitCode = 1;
        return { wrong: 1 };
      },
    );
    totals[play] ??= { right: 0, wrong: 0 };
    for (const [name, value] of Object.entries(figures)) totals[play][name] = (totals[play][name] ?? 0) + value;
  }
console.log({ runs: commits.length, ...totals });
