// `npm run simulate -- COUNT [FIRST]` plays many histories, and prints the figures of docs/performance.md.
import { playHistory } from './history.js';

const [count = 100, first = 1] = process.argv.slice(2).map(Number);
const totals = {};
let faults = 0;
for (let seed = first; seed < first + count; seed++) {
  try {
    for (const [name, value] of Object.entries(await playHistory(seed))) totals[name] = (totals[name] ?? 0) + value;
  } catch (error) {
    console.log(++faults > 3 ? error.message.split('\n')[0] : `${error.message}\n`);
  }
}
console.log({ histories: count, faults, ...totals });
process.exitCode = Number(faults > 0);
