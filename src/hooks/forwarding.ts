// A hook command's side of the socket.
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterRunning } from '../base/clock.js';
import { attempt, errorCode } from '../base/errors.js';
import { isSuspended } from '../base/processes.js';
import { atAddress, Channel, type Errand, isPrivate, type Reply, socketFolder, socketName } from './socket.js';

/** A server that has not greeted by then gets no work, so it cannot do that work a second time when it wakes. */
const GREETING_MS = 200;
/** How often a server that has the work is checked for being frozen. One that is only slow is waited for. */
const CHECK_MS = 200;

export interface Forwarded extends Reply {
  /** Says that the output has been written. False if the server has not recorded that. */
  confirm(): Promise<boolean>;
}

/** Undefined if no server has answered. */
export async function forward(home: string, errand: Errand): Promise<Forwarded | undefined> {
  const folder = socketFolder(home);
  const file = errand.host && isPrivate(folder) ? join(folder, socketName(errand.host)) : undefined;
  const socket = file && attempt(() => atAddress(file, (address) => connect(address)));
  if (!file || !socket) return undefined;
  // A killed server has left the file. Another server of this client takes its place once it is gone.
  socket.on('error', (error) => errorCode(error) === 'ECONNREFUSED' && attempt(() => rmSync(file)));
  const channel = new Channel(socket);
  const cancel = afterRunning(GREETING_MS, () => channel.close());
  const pid = await channel.receive<number>();
  cancel();
  if (pid === undefined) return undefined;
  const watch = setInterval(() => isSuspended(pid) && channel.close(), CHECK_MS);
  socket.on('close', () => clearInterval(watch));
  channel.send(errand);
  const reply = await channel.receive<Reply>();
  const confirm = async (): Promise<boolean> => {
    channel.send(true);
    return (await channel.receive()) === true;
  };
  return reply && { ...reply, confirm };
}
