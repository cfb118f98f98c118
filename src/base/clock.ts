/** Milliseconds on a clock that never jumps. */
export function steadyNow(): number {
  return process.uptime() * 1000;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resume) => setTimeout(resume, ms));
}
