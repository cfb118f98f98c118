import { readlinkSync } from 'node:fs';
import { attempt } from '../errors.js';
import { peek } from '../files.js';
import { type ProcessInfo, type System, unixSystem } from './system.js';

function askProc(pid: number): ProcessInfo | undefined {
  const stat = peek(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ', 20);
  return {
    parent: Number(fields[1]),
    start: fields[19] ?? '',
    command: stat.slice(stat.indexOf('(') + 1, nameEnd),
    ended: fields[0] === 'Z' || fields[0] === 'X',
    suspended: fields[0] === 'T' || fields[0] === 't',
  };
}

export const linux: System = {
  ...unixSystem(askProc),
  pidSpace(machine) {
    const space = attempt(() => readlinkSync('/proc/self/ns/pid'));
    return space ? `${peek('/proc/sys/kernel/random/boot_id')?.trim() ?? machine} ${space}` : machine;
  },
  machineId: () => peek('/etc/machine-id'),
};
