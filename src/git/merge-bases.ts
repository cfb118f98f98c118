import { git } from './run.js';

/** Asks git each question once in a scan: most pairs part at the same commit. */
export function remembering<Answer>(): (key: string, ask: () => Promise<Answer>) => Promise<Answer> {
  const answers = new Map<string, Promise<Answer>>();
  return (key, ask) => {
    const answer = answers.get(key) ?? ask();
    answers.set(key, answer);
    return answer;
  };
}

/**
 * Gives the commit at which any two of these heads parted. A commit that only one head has cannot be that, so each head
 * is first traced back to the newest commit that it shares. Those are few, and git is asked about their pairs alone.
 */
export function mergeBases(top: string, heads: string[]): (a: string, b: string) => Promise<string | undefined> {
  const distinct = [...new Set(heads)];
  const answers = remembering<string[]>();
  const ask = (...args: string[]) =>
    answers(args.join(), async () => (await git(top, ['merge-base', ...args]))?.trim().split('\n') ?? []);
  async function newestShared(head: string): Promise<string> {
    if (distinct.length <= 3) return head;
    const [only, another] = await ask('--all', head, ...distinct.filter((other) => other !== head));
    return only && !another ? only : head;
  }
  return async (a, b) => {
    if (a === b) return a;
    const shared = [await newestShared(a), await newestShared(b)].sort();
    return shared[0] === shared[1] ? shared[0] : (await ask(...shared))[0];
  };
}
