export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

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

const STEP_MS = 100;

/** Like a timeout, but a stretch in which this process could not run counts as one step. Returns the function that cancels it. */
export function afterRunning(ms: number, action: () => void): () => void {
  let leftMs = ms;
  const timer = setInterval(() => {
    leftMs -= STEP_MS;
    if (leftMs > 0) return;
    clearInterval(timer);
    action();
  }, STEP_MS);
  return () => clearInterval(timer);
}

/** Runs work that can race what it waits for against `late`, which settles after so much running. */
export function withDeadline<T>(ms: number, work: (late: Promise<undefined>) => Promise<T>): Promise<T> {
  let cancel: (() => void) | undefined;
  const late = new Promise<undefined>((resolve) => {
    cancel = afterRunning(ms, () => resolve(undefined));
  });
  return work(late).finally(cancel);
}

export const isoTime = (time: number): string => new Date(time).toISOString();
