import type { ProcessInfo, System } from './system.js';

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
  };
}
