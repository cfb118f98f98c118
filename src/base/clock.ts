/** Milliseconds on a clock that never jumps. `performance` would do too, but a hook would have to load it. */
export function steadyNow(): number {
  return process.uptime() * 1000;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resume) => setTimeout(resume, ms));
}
