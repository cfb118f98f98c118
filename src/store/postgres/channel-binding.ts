import type { Client } from 'pg';

/**
 * The driver uses channel binding where it is offered, but cannot insist on it. This hangs up on a server that
 * asks for the password in any other way, before the driver answers, or that lets us in without proving itself.
 */
export function requireChannelBinding({ connection }: Client): void {
  let proven = false;
  const refuse = (): void =>
    void connection.stream.destroy(new Error('channel_binding=require, but the server does not offer it'));
  connection
    .on('authenticationCleartextPassword', refuse)
    .on('authenticationMD5Password', refuse)
    .on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
      if (!mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
    })
    .on('authenticationSASLFinal', () => {
      proven = true;
    })
    .on('readyForQuery', () => proven || refuse());
}
