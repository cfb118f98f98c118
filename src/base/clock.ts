/** Milliseconds on a clock that never jumps. */
export function steadyNow(): number {
  return process.uptime() * 1000;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resume) => setTimeout(resume, ms));
}

/** Lets the process's other work run, in the middle of a long computation. */
export function giveWay(): Promise<void> {
  return new Promise((resume) => setImmediate(resume));
}
