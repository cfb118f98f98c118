import { toInteger } from '../../core/values.js';
import { viewRoom } from '../../core/views/room-views.js';
import type { ServeOptions } from '../../http/listener.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { note, print } from '../terminal.js';

export const serve: CommandFactory = (context) =>
  command(
    'serve',
    'serve the dashboard and MCP over HTTP, and print the address to open',
    ['agent-messaging serve', 'agent-messaging serve --host 0.0.0.0 --cert cert.pem --key key.pem'],
    "open at this project's room (default: the most recent one)",
  )
    .option('--port <number>', '0 picks a free one', (value) => toInteger('--port', value, 0, 65_535), 7447)
    .option('--host <address>', 'where to listen; off loopback it needs TLS', '127.0.0.1')
    .option('--cert <file>', 'a TLS certificate, as PEM')
    .option('--key <file>', 'its private key')
    .option('--behind-proxy <url>', 'the public https address of a proxy that does TLS')
    .action(async (options: RoomOptions & ServeOptions) => {
      const room = options.project ? await viewRoom(context(), placeOf(context(), options)) : undefined;
      const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
      const serving = await (await import('../../http/listener.js')).serve(context(), options);
      print(`Open ${serving.address}${room ? `#/rooms/${room.key}` : ''}`);
      note(
        `Serving the store at ${context().store.location}.`,
        'Whoever has this address can read every room and post as Human. Ctrl-C stops the server.',
        `Agents with a token connect to ${new URL('/mcp', serving.address)}.`,
      );
      await stopped;
      await serving.stop();
    });
