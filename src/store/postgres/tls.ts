// Reads an address's TLS options as psql does. The driver's libpq mode knows what each mode verifies. It lacks the
// defaults, `sslrootcert=system`, and the second attempt of `allow` and `prefer`.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ClientConfig } from 'pg';
import { errorText, StoreFailure } from '../../base/errors.js';
import { peek } from '../../base/files.js';
import type { loadPg } from '../pg-driver.js';

type Driver = Awaited<ReturnType<typeof loadPg>>;

export interface ConnectionPlan {
  /** To be tried in order. */
  attempts: ClientConfig[];
  bindsChannel: boolean;
}

/** For each sslmode, the driver's modes to try. `no-verify` is the driver's own older word for `require`. */
const MODES = new Map([
  ['disable', ['disable']],
  ['allow', ['disable', 'require']],
  ['prefer', ['require', 'disable']],
  ['require', ['require']],
  ['no-verify', ['prefer']],
  ['verify-ca', ['verify-ca']],
  ['verify-full', ['verify-full']],
]);

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

function unusable(problem: string, fix: string): StoreFailure {
  return new StoreFailure(`The store's address ${problem}.`, fix);
}

/** Node brings authorities of its own, and does not read those that were added to the system. */
function systemAuthorities({ rootCertificates }: Driver): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const files = [SSL_CERT_FILE ?? SYSTEM_BUNDLES.find(existsSync), NODE_EXTRA_CA_CERTS];
  return [...rootCertificates, ...files.flatMap((file) => (file && peek(file)) || [])];
}

export function usualRoot(): string | undefined {
  const root = process.env.PGSSLROOTCERT || join(homedir(), '.postgresql', 'root.crt');
  return root === 'system' || existsSync(root) ? root : undefined;
}

/** Options that ask for TLS without an sslmode keep the driver's meaning, which is stricter than psql's. */
export function modeOf(options: URLSearchParams, root: string | undefined): string {
  const ssl = options.get('ssl');
  const asksForTls =
    ssl === 'true' || ssl === '1' || root === 'system' || ['sslrootcert', 'sslcert'].some((name) => options.has(name));
  if (options.get('sslmode')) return String(options.get('sslmode'));
  if (asksForTls || options.get('sslnegotiation') === 'direct') return 'verify-full';
  if (ssl === 'no-verify') return ssl;
  return ssl === '0' ? 'disable' : process.env.PGSSLMODE || 'prefer';
}

export function connectionPlan(url: string, driver: Driver): ConnectionPlan {
  const options = new URL(url).searchParams;
  const root = options.get('sslrootcert') || usualRoot();
  const mode = modeOf(options, root);
  const modes = MODES.get(mode);
  if (!modes)
    throw unusable('has an unknown sslmode', 'Use disable, allow, prefer, require, verify-ca or verify-full.');
  if (root === 'system' && mode !== 'verify-full' && mode !== 'disable')
    throw unusable(`has sslrootcert=system with sslmode=${mode}`, 'Use sslmode=verify-full.');
  if (mode === 'verify-ca' && !root)
    throw unusable('has sslmode=verify-ca, but names no authority', 'Add sslrootcert=FILE, or use verify-full.');
  const binding = options.get('channel_binding') ?? process.env.PGCHANNELBINDING;

  const configFor = (driverMode: string): ClientConfig => {
    const own = new URLSearchParams(options);
    for (const name of ['ssl', 'sslrootcert', 'uselibpqcompat']) own.delete(name);
    own.set('sslmode', driverMode);
    if (root && root !== 'system' && driverMode !== 'disable') own.set('sslrootcert', root);
    const config = parsed(`${url.split('?')[0]}?${own}`, driver);
    // As in psql, a Unix socket needs no TLS.
    if (!config.ssl || config.host?.startsWith('/')) return { ...config, ssl: false };
    const ssl = root === 'system' ? { ...Object(config.ssl), ca: systemAuthorities(driver) } : config.ssl;
    return { ...config, ssl, enableChannelBinding: binding === 'require' || binding === 'prefer' };
  };
  return { attempts: modes.map(configFor), bindsChannel: binding === 'require' };
}

function parsed(url: string, { parse, toClientConfig }: Driver): ClientConfig {
  try {
    return toClientConfig(parse(url, { useLibpqCompat: true }));
  } catch (error) {
    throw unusable(`cannot be used (${errorText(error)})`, 'Check its options, and the files that they name.');
  }
}
