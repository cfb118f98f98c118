// The reader of shell commands as a bundle of its own. It is nearly half of the hook's code, and few hooks need it.
export { readCommand } from './read.js';
