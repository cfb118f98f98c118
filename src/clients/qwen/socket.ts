// The format is published as cross-session-protocol.md in Qwen Code's package.

import type { Waker } from '../client.js';
import { SERVER_NAME } from '../client-setup.js';

const TIMEOUT_MS = 20_000;

/** Starts a turn in the session that started this server. Its token lets the message in without the person's review. */
async function wake(socket: string, session: string, notice: string): Promise<void> {
  const { connect } = await import('node:net');
  const frames = [
    { type: 'auth', token: process.env.QWEN_CODE_MESSAGING_TOKEN },
    {
      type: 'user',
      msgId: crypto.randomUUID(),
      fromName: SERVER_NAME,
      toSessionId: session,
      priority: 'next',
      message: { role: 'user', content: notice },
    },
  ];
  return new Promise((resolve, reject) => {
    const connection = connect({ path: socket, timeout: TIMEOUT_MS });
    connection
      .on('timeout', () => connection.destroy(new Error('its socket does not answer')))
      .on('error', reject)
      .on('close', () => resolve())
      .resume()
      .end(frames.map((frame) => `${JSON.stringify({ msgV: 1, ...frame })}\n`).join(''));
  });
}

export const qwenWaker: Waker = { variable: 'QWEN_CODE_MESSAGING_SOCKET', wake };
