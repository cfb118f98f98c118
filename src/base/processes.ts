import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { steadyNow } from './clock.js';
import { errorCode } from './errors.js';
import { peek } from './files.js';
import { once } from './once.js';

/** `pid|start time|pid space`. Pids are reused, and mean nothing on another machine or in another container. */
export type ProcessRef = string;

interface ProcessInfo {
  parent: number;
  start: string;
  command: string;
  ended: boolean;
}

let machine: string | undefined;

/** Where the system has no id for its processes, they are known by the machine's lasting name. Call before any other function here. */
export function useMachineName(name: string): void {
  machine = name;
}

const pidSpace = once((): string => {
  const name = machine ?? hostname();
  try {
    return `${peek('/proc/sys/kernel/random/boot_id')?.trim() ?? name} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return name;
  }
});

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
  };
}

const PS_CACHE_MS = 30_000;
const psAnswers = new Map<number, { at: number; info: ProcessInfo | undefined }>();

/** Starting `ps` is slow, so its answer is kept for a while. `processExists` still sees a death at once. */
function askPs(pid: number): ProcessInfo | undefined {
  const known = psAnswers.get(pid);
  if (known && steadyNow() - known.at < PS_CACHE_MS) return known.info;
  const { stdout } = spawnSync('/bin/ps', ['-o', 'ppid=,state=,lstart=,comm=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  const [, parent, state, start, command] = /^\s*(\d+)\s+(\S+)\s+(.{24})\s+(.*)/.exec(stdout ?? '') ?? [];
  const info = start
    ? { parent: Number(parent), start, command: basename(command ?? ''), ended: state?.[0] === 'Z' }
    : undefined;
  psAnswers.set(pid, { at: steadyNow(), info });
  return info;
}

function inspect(pid: number): ProcessInfo | undefined {
  if (process.platform === 'linux') return askProc(pid);
  return process.platform === 'win32' ? undefined : askPs(pid);
}

export function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

export function processRef(pid: number): ProcessRef {
  return `${pid}|${inspect(pid)?.start ?? ''}|${pidSpace()}`;
}

export const thisProcess = once((): ProcessRef => processRef(process.pid));

/** A busy room asks about each of its agents on every call. Only an unreaped death can go unnoticed for this long. */
const TRUST_MS = 100;
const trusted = { since: 0, refs: new Set<ProcessRef>() };

/** Whether a process runs, or undefined if it cannot be checked from here. */
export function isRunning(ref: ProcessRef): boolean | undefined {
  if (ref === thisProcess()) return true;
  const [pid, start, space] = ref.split('|');
  if (space !== pidSpace()) return undefined;
  if (!processExists(Number(pid))) return false;
  const now = steadyNow();
  if (now - trusted.since > TRUST_MS) {
    trusted.since = now;
    trusted.refs.clear();
  }
  if (trusted.refs.has(ref)) return true;
  const info = inspect(Number(pid));
  const running = !info || (!info.ended && (!start || info.start === start));
  if (running) trusted.refs.add(ref);
  return running;
}

const LAUNCHER = /^-?((ba|da|z|k|fi|a)?sh|env|npx|npm|pnpm|yarn|bunx)( |$)/;

/** The program that started this one, looking through shells and package runners. */
export const clientProcess = once((): ProcessRef => {
  let pid = process.ppid;
  for (let info = inspect(pid); info && info.parent > 1 && LAUNCHER.test(info.command); info = inspect(pid)) {
    pid = info.parent;
  }
  return processRef(pid);
});

export function pidOf(ref: ProcessRef): number {
  return Number.parseInt(ref, 10);
}
