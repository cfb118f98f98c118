// The socket over which a hook command hands its work to its session's server. They take turns, a line of JSON each:
//
//   server: its pid      hook: an Errand      server: a Reply
//   and if the reply has a receipt,   hook: `true` once it has written the output      server: `true` once that is recorded
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { version } from '../../package.json';
import { parseJson, statOf } from '../base/files.js';
import type { ProcessRef } from '../base/processes.js';
import type { HookEvent, HookOutput } from '../clients/client.js';
import type { Receipt } from '../core/mail/handover.js';

/** One hook, with all that its process knows and the server does not. */
export interface Errand {
  client: string;
  event: HookEvent;
  /** The directory that its session started in, as far as it knows. */
  directory: string;
  /** Its client's process. */
  host: ProcessRef | null;
  cwd: string;
  /** Only the variables that can change what a hook does. */
  env: NodeJS.ProcessEnv;
}

/** With neither `output` nor `problem`, the hook has to do the work itself. */
export interface Reply {
  output?: HookOutput;
  receipt?: Receipt | undefined;
  problem?: string;
}

export function variablesNamed(pattern: RegExp, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.keys(env)
      .filter((name) => pattern.test(name))
      .sort()
      .map((name) => [name, env[name]]),
  );
}

export const socketFolder = (home: string): string => join(home, 'sockets');

/** A server of another version, or of a later client with the same pid, has another name. */
export function socketName(host: ProcessRef): string {
  const [pid, start = ''] = host.split('|');
  return `${pid}-${start.replace(/\W/g, '')}-${version}`;
}

/** Whether only this user can reach what is in the folder. Never on Windows, whose pipes are not in folders. */
export function isPrivate(folder: string): boolean {
  const stats = statOf(folder);
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

/** Systems cut a longer address short without a word, and it then names another file. */
const LONGEST_ADDRESS = 100;

/** `use` must bind or connect before it returns, since the address may be relative. */
export function atAddress<T>(file: string, use: (address: string) => T): T {
  if (Buffer.byteLength(file) <= LONGEST_ADDRESS) return use(file);
  const cwd = process.cwd();
  process.chdir(dirname(file));
  try {
    return use(`.${file.slice(dirname(file).length)}`);
  } finally {
    process.chdir(cwd);
  }
}

export class Channel {
  readonly #socket: Socket;
  #text = '';
  #onChange = (): void => {};

  constructor(socket: Socket) {
    this.#socket = socket
      .setEncoding('utf8')
      .on('data', (chunk: string) => {
        this.#text += chunk;
        if (chunk.includes('\n')) this.#onChange();
      })
      .on('error', () => {})
      .on('close', () => this.#onChange());
  }

  get isClosed(): boolean {
    return this.#socket.destroyed;
  }

  send(value: unknown): void {
    this.#socket.write(`${JSON.stringify(value)}\n`);
  }

  /** Undefined once the socket has closed. */
  async receive<T>(): Promise<T | undefined> {
    while (!this.#text.includes('\n') && !this.isClosed)
      await new Promise<void>((resume) => {
        this.#onChange = resume;
      });
    const end = this.#text.indexOf('\n') + 1;
    const line = this.#text.slice(0, end);
    this.#text = this.#text.slice(end);
    return parseJson(line) as T | undefined;
  }

  close(): void {
    this.#socket.destroy();
  }
}
