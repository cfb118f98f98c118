export interface ProcessInfo {
  parent: number;
  start: string;
  /** The program's name, without its folder. */
  command: string;
  ended: boolean;
  suspended: boolean;
}

export interface Invocation {
  command: string;
  args: string[];
  windowsVerbatimArguments?: boolean;
}

/** What differs between operating systems. Paths do not: `realPath` has each system spell them as its disk does. */
export interface System {
  /** Whether `inspect` knows anything. */
  showsProcesses: boolean;
  /** Where asking is slow, the answer may be some seconds old, unless it has to be `fresh`. */
  inspect(pid: number, fresh?: boolean): ProcessInfo | undefined;
  /** What tells this process from a later one with its pid. Empty if nothing does. */
  ownStart(): string;
  /** Whether a pid that is in use still belongs to the running process that had this `start`. */
  isStill(pid: number, start: string): boolean;
  /** What all processes share whose pids mean the same, if the system has an id for that. */
  pidSpace(machine: string): string;
  /** A lasting id of this machine, if it can be read without starting a program. */
  machineId(): string | undefined;
  /** The names that a command's file may have. The first needs no shell. */
  programNames(command: string): string[];
  /** How to start a program so that its arguments reach it as text. */
  invocation(program: string, args: string[]): Invocation;
}

/** What Linux and macOS share, given each one's way to ask about a process. */
export function unixSystem(inspect: System['inspect']): System {
  const fits = (info: ProcessInfo | undefined, start: string): boolean =>
    !info || (!info.ended && (!start || info.start === start));
  return {
    showsProcesses: true,
    inspect,
    ownStart: () => inspect(process.pid)?.start ?? '',
    // An old answer may be about an earlier process with this pid.
    isStill: (pid, start) => fits(inspect(pid), start) || fits(inspect(pid, true), start),
    pidSpace: (machine) => machine,
    machineId: () => undefined,
    programNames: (command) => [command],
    invocation: (command, args) => ({ command, args }),
  };
}
