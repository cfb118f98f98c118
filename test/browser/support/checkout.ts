// Three real agent processes at work on one feature: two in one checkout, and one in a worktree.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startSession } from '../../support/session.js';
import { worker } from '../../support/work.js';

const SESSION = `import { randomUUID } from 'node:crypto';

export interface Session {
  id: string;
  userId: string;
}

export function openSession(userId: string): Session {
  return { id: randomUUID(), userId };
}
`;

const REFRESH = `import { LIFETIME_MS, type Session } from './session';

/** A session lasts for as long as it is used. */
export function refresh(session: Session, now = Date.now()): Session {
  if (session.expiresAt < now) throw new Error('The session has expired.');
  return { ...session, expiresAt: now + LIFETIME_MS };
}
`;

export const workerIn = (world, options = {}) =>
  worker({ world, startSession: (client, given) => startSession(world, client, given) }, options);

export async function buildCheckout(world) {
  for (const [path, content] of [
    ['src/auth/session.ts', SESSION],
    ['src/api/schema.json', '{\n  "version": 3\n}\n'],
  ]) {
    mkdirSync(dirname(join(world.project, path)), { recursive: true });
    writeFileSync(join(world.project, path), content);
  }
  world.repository();
  const cwd = world.worktree('sessions-table');
  const [hans, friedrich, karl] = [await workerIn(world), await workerIn(world), await workerIn(world, { cwd })];

  await hans.hook('UserPromptSubmit', { prompt: 'Let sessions expire after 30 days' });
  await hans.edit(
    'src/auth/session.ts',
    SESSION.replace('\nexport interface', '\nexport const LIFETIME_MS = 30 * 24 * 60 * 60 * 1000;\n\nexport interface')
      .replace('  userId: string;\n', '  userId: string;\n  expiresAt: number; // epoch milliseconds\n')
      .replace('userId };', 'userId, expiresAt: Date.now() + LIFETIME_MS };'),
  );
  await hans.hook('Stop', { last_assistant_message: 'Sessions now carry their expiry.' });
  await hans.hook('UserPromptSubmit', { prompt: 'Refresh a session when it is used' });
  await hans.edit('src/auth/refresh.ts', REFRESH);
  await hans.hook('Stop', { last_assistant_message: 'Each use gives a session another 30 days.' });

  await friedrich.hook('UserPromptSubmit', { prompt: 'Answer 401 for an expired session' });
  await friedrich.replace('src/auth/refresh.ts', "new Error('The session has expired.')", 'new HttpError(401)');
  await friedrich.script(`printf '{\\n  "version": 4\\n}\\n' > src/api/schema.json`);

  await karl.edit('db/sessions.sql', 'CREATE TABLE sessions (id text PRIMARY KEY);\n');
  await karl.script('git add . && git commit -m "Add the sessions table"');
  await karl.edit('db/indexes.sql', 'CREATE INDEX sessions_by_expiry ON sessions (expires_at);\n');
  return { hans, friedrich, karl };
}
