// Codex runs a hook only once the person has trusted it as it is now. It notes that in the user's config.toml, under `hooks.state`.

import { isRecord } from '../../base/files.js';
import { sha256 } from '../../base/hash.js';
import { realPath } from '../../base/paths.js';
import type { Installation, Obstacle, PlacedHook } from '../obstacles.js';

const snakeCase = (event: string): string => event.replace(/\B[A-Z]/g, '_$&').toLowerCase();

const withSortedKeys = (_key: string, value: unknown): unknown =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Codex hashes a hook with its defaults filled in. The client tests compare this with the real one. */
function hashOf({ event, matcher, handler }: PlacedHook): string {
  const defaults = {
    timeout: ['SessionEnd', 'Interrupt'].includes(event) ? 1 : 600,
    ...(handler.type === 'command' && { async: false }),
  };
  const identity = { event_name: snakeCase(event), matcher, hooks: [{ ...defaults, ...handler }] };
  return `sha256:${sha256(JSON.stringify(identity, withSortedKeys))}`;
}

function isRun({ file, setting }: Installation, hook: PlacedHook): boolean {
  const [state] = [file, realPath(file)].flatMap((path) =>
    setting('hooks', 'state', [path, snakeCase(hook.event), ...hook.position].join(':')).filter(
      ({ isUsers }) => isUsers,
    ),
  );
  return isRecord(state?.value) && state.value.enabled !== false && state.value.trusted_hash === hashOf(hook);
}

export function untrustedHooks(found: Installation): Obstacle | undefined {
  const skipped = found.hooks.filter((hook) => !isRun(found, hook));
  if (skipped.length === 0) return undefined;
  const events = [...new Set(skipped.map(({ event }) => event))].join(', ');
  const which = skipped.length === found.hooks.length ? 'its hooks are' : `its hooks for ${events} are`;
  return {
    status: 'warn',
    detail: `${which} not trusted or are turned off, so Codex skips them without a word`,
    fix: `Start Codex, enter /hooks, and trust and turn on each hook from ${found.file}.`,
  };
}
