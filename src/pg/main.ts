// The PostgreSQL driver as a bundle of its own, so that only those who use it load it.
export { Client, types } from 'pg';
