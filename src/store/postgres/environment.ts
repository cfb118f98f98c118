// Clients withhold variables from their servers, so an address that is kept must not depend on the shell's.
import { resolve } from 'node:path';
import { addressProblem } from './address.js';
import { modeOf, usualRoot } from './tls.js';

const FILES = ['sslrootcert', 'sslcert', 'sslkey'];

/** The address, with what this shell's variables add to it and with absolute paths. PGPASSWORD is not written down. */
export function selfContained(address: string): string {
  if (addressProblem(address)) return address;
  const { env } = process;
  const url = new URL(address);
  const before = url.href;
  const options = url.searchParams;
  const add = (name: string, value: string | undefined): void => {
    if (value && !options.get(name)) options.set(name, value);
  };

  add('sslnegotiation', env.PGSSLNEGOTIATION);
  // The mode is settled first, because an address with a root and no mode means verify-full.
  if (env.PGSSLMODE || env.PGSSLROOTCERT) add('sslmode', modeOf(options, options.get('sslrootcert') || usualRoot()));
  if (env.PGSSLROOTCERT) add('sslrootcert', usualRoot());
  add('channel_binding', env.PGCHANNELBINDING);
  add('options', env.PGOPTIONS);
  if (!url.hostname) add('host', env.PGHOST);
  if (!url.port) add('port', env.PGPORT);
  if (!url.username) add('user', env.PGUSER);
  if (url.pathname.length <= 1 && env.PGDATABASE) url.pathname = `/${env.PGDATABASE}`;
  for (const name of FILES) {
    const file = options.get(name);
    if (file && file !== 'system' && file !== resolve(file)) options.set(name, resolve(file));
  }
  return url.href === before ? address : url.href;
}
