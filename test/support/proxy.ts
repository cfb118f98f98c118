// Puts a database at a distance: a TCP proxy on loopback that delays, counts round trips, and can go silent.
import { connect, createServer } from 'node:net';

/** The end of a transaction that wrote nothing. It travels alone, and nobody waits for its answer. */
const UNAWAITED = /^Q\0\0\0.(COMMIT|ROLLBACK)\0$/s;

/** Runs each step after the delay, in order. */
function delayLine(delayMs) {
  let last = Promise.resolve();
  return (step) => {
    const due = delayMs() > 0 ? new Promise((resume) => setTimeout(resume, delayMs())) : undefined;
    last = last.then(() => due).then(step);
  };
}

/**
 * `delayMs` is a whole round trip, and may be changed later. `roundTrips` may be reset. It counts the times that a
 * client speaks after it was answered, which needs a delay of a few ms to be exact.
 */
export async function startProxy(url, { delayMs = 0 } = {}) {
  const address = new URL(url);
  const target = Number(address.port);
  const sockets = new Set();
  let silent = false;
  const held = [];
  const deliver = (step) => (silent ? held.push(step) : step());

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const database = connect({ port: target, host: '127.0.0.1', noDelay: true, allowHalfOpen: true });
    const [up, down] = [delayLine(() => proxy.delayMs / 2), delayLine(() => proxy.delayMs / 2)];
    let answered = true;
    proxy.connections++;
    // TCP's own handshake takes a round trip too.
    const handshake = new Promise((resume) => setTimeout(resume, proxy.delayMs * 1.5));
    up(() => handshake);
    client.on('data', (data) => {
      if (answered && !UNAWAITED.test(data.toString('latin1', 0, 20))) {
        answered = false;
        proxy.roundTrips++;
      }
      up(() => void deliver(() => database.write(data)));
    });
    database.on('data', (data) =>
      down(
        () =>
          void deliver(() => {
            answered = true;
            client.write(data);
          }),
      ),
    );
    for (const [from, line, to] of [
      [client, up, database],
      [database, down, client],
    ]) {
      const hangUp = () => line(() => void deliver(() => to.end()));
      sockets.add(from);
      from.on('error', hangUp).on('end', hangUp);
      from.on('close', () => sockets.delete(from));
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  address.port = server.address().port;

  const proxy = {
    url: address.href,
    delayMs,
    roundTrips: 0,
    connections: 0,
    /** Like a network that drops every packet: nothing is answered, and nothing is refused. */
    goSilent() {
      silent = true;
    },
    resume() {
      silent = false;
      for (const step of held.splice(0)) step();
    },
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  return proxy;
}
