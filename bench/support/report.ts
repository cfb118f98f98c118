import { arch, availableParallelism, cpus, loadavg, totalmem, type } from 'node:os';
import type { Row } from './scenario.js';

export function machine(): string {
  const load = loadavg()[0]?.toFixed(1);
  const processor = `${cpus()[0]?.model.trim() ?? 'unknown processor'}, ${availableParallelism()} cores`;
  return `${processor}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()} ${arch()}, Node ${process.versions.node}, load ${load}`;
}

export function table(rows: Row[]): string {
  const widest = (column: 'measure' | 'value'): number => Math.max(...rows.map((row) => row[column].length));
  return rows
    .map(({ measure, value, target, met }) => {
      const verdict = target === undefined ? '' : `target ${target}: ${met ? 'met' : 'MISSED'}`;
      return `  ${measure.padEnd(widest('measure'))}  ${value.padEnd(widest('value'))}  ${verdict}`.trimEnd();
    })
    .join('\n');
}
