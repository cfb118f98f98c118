// The other sessions hold their claims for moments, less time than a hook command takes. This one holds a file for the whole run.
import { type Launch, Server } from './processes.js';
import type { RunRecord } from './record.js';

export const KEPT_FILE = 'docs/kept.md';
/** A claim lapses when its holder is idle for an hour, and a run may be longer. */
const RENEW_MS = 60_000;

/** Its name is not recorded, so nobody sends it mail or hands it a claim. Returns the function that ends it. */
export async function startKeeper(record: RunRecord, { cwd, env }: Launch): Promise<() => Promise<unknown>> {
  const server = new Server({ cwd, env: { ...env, AGENT_MESSAGING_NAME: 'Keeper' } });
  await server.initialize('torture');
  const claim = () => server.call('claim', { resources: [KEPT_FILE] });
  const result = await claim();
  if (result?.isError !== false) throw new Error(`The keeper got no claim: ${result?.text ?? server.stderr}`);
  record.kept.push({ what: KEPT_FILE, session: 0, from: performance.now(), until: Infinity });
  const renewing = setInterval(claim, RENEW_MS).unref();
  return () => {
    clearInterval(renewing);
    server.kill();
    return server.drained;
  };
}
