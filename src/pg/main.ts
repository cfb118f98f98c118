// The PostgreSQL driver as a bundle of its own, so that only those who use it load it.
export { rootCertificates } from 'node:tls';
export { Client, types } from 'pg';
export { parse, toClientConfig } from 'pg-connection-string';
