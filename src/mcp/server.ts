import { CLIENT_INFO_META_KEY, Server, type ServerContext } from '@modelcontextprotocol/server';
import { version } from '../../package.json';
import { isRecord } from '../base/files.js';
import { profileOf } from '../clients/profiles.js';
import { callTool } from './call.js';
import { INSTRUCTIONS, listTools } from './catalogue.js';
import type { Sessions } from './sessions.js';

/** The 2026 protocol names the client in every request, the 2025 ones once at the start. */
function clientName(server: Server, { mcpReq }: ServerContext): string | undefined {
  const info = (mcpReq.envelope as Record<string, unknown> | undefined)?.[CLIENT_INFO_META_KEY];
  return isRecord(info) && typeof info.name === 'string' ? info.name : server.getClientVersion()?.name;
}

/** Uses the SDK's low-level server, because the high-level one refuses sloppy arguments before we could read them. */
export function createServer(sessions: Sessions): Server {
  const server = new Server(
    { name: 'agent-messaging', version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', () => ({ tools: listTools() }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const connection = sessions.connect(profileOf(clientName(server, context)).name, context.mcpReq._meta);
    const { text, isError } = await callTool(params.name, params.arguments ?? {}, {
      connection,
      signal: context.mcpReq.signal,
    });
    return { content: [{ type: 'text', text }], ...(isError && { isError }) };
  });
  return server;
}
