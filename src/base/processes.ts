import { hostname } from 'node:os';
import { steadyNow } from './clock.js';
import { errorCode } from './errors.js';
import { once } from './once.js';
import { system } from './system/index.js';

/** `pid|start|pid space`. Pids are reused, and mean nothing on another machine or in another container. */
export type ProcessRef = string;

let machine: string | undefined;

/** Where the system has no id for its processes, they are known by the machine's lasting name. Call before any other function here. */
export function useMachineName(name: string): void {
  machine = name;
}

const pidSpace = once((): string => system.pidSpace(machine ?? hostname()));

/** Whether a process of this machine is stopped, as by Ctrl-Z or a debugger. */
export function isSuspended(pid: number): boolean {
  return system.inspect(pid, true)?.suspended ?? false;
}

export function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

const refOf = (pid: number, start = ''): ProcessRef => `${pid}|${start}|${pidSpace()}`;

export const thisProcess = once((): ProcessRef => refOf(process.pid, system.ownStart()));

export function processRef(pid: number): ProcessRef {
  return pid === process.pid ? thisProcess() : refOf(pid, system.inspect(pid)?.start);
}

/** Whether `isRunning` would take a later process with the same pid for this one, as for a client on Windows. */
export function isOnlyPid(ref: ProcessRef): boolean {
  return !system.showsProcesses && ref === refOf(pidOf(ref));
}

/** A busy room asks about each of its agents on every call. Only an unreaped death can go unnoticed for this long. */
const TRUST_MS = 100;
const trusted = { since: 0, refs: new Set<ProcessRef>() };

/** Whether a process runs, or undefined if it cannot be checked from here. */
export function isRunning(ref: ProcessRef): boolean | undefined {
  const [pid, start = '', space] = ref.split('|');
  if (Number(pid) === process.pid && ref === thisProcess()) return true;
  if (space !== pidSpace()) return undefined;
  if (!processExists(Number(pid))) return false;
  const now = steadyNow();
  if (now - trusted.since > TRUST_MS) {
    trusted.since = now;
    trusted.refs.clear();
  }
  if (trusted.refs.has(ref)) return true;
  const running = system.isStill(Number(pid), start);
  if (running) trusted.refs.add(ref);
  return running;
}

const LAUNCHER = /^-?((ba|da|z|k|fi|a)?sh|env|npx|npm|pnpm|yarn|bunx)( |$)/;

/** The program that started this one, looking through shells and package runners where the system shows them. */
export const clientProcess = once((): ProcessRef => {
  const { inspect } = system;
  let pid = process.ppid;
  for (let info = inspect(pid); info && info.parent > 1 && LAUNCHER.test(info.command); info = inspect(pid)) {
    pid = info.parent;
  }
  return processRef(pid);
});

export function pidOf(ref: ProcessRef): number {
  return Number.parseInt(ref, 10);
}
