import { CLIENT_INFO_META_KEY, type RequestId, Server, type ServerContext } from '@modelcontextprotocol/server';
import { version } from '../../package.json';
import { isRecord } from '../base/files.js';
import type { Payload } from '../clients/client.js';
import { profileOf } from '../clients/index.js';
import { INSTRUCTIONS } from '../render/instructions.js';
import { callTool, type ToolOutcome } from './call.js';
import { callHook } from './hook-tool.js';
import type { Outbox } from './outbox.js';
import type { Sessions } from './sessions.js';
import { listTools, toolNamed } from './tools/index.js';

/** The 2026 protocol names the client in every request, the 2025 ones once at the start. */
function clientName(server: Server, { mcpReq }: ServerContext): string | undefined {
  const info = (mcpReq.envelope as Record<string, unknown> | undefined)?.[CLIENT_INFO_META_KEY];
  return isRecord(info) && typeof info.name === 'string' ? info.name : server.getClientVersion()?.name;
}

const PROGRESS_MS = 2000;

/** Some clients extend a call's time limit as long as progress comes. Returns the function that stops it. */
function reportProgress({ mcpReq }: ServerContext): () => void {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return () => {};
  let progress = 0;
  const timer = setInterval(() => {
    const params = { progressToken, progress: ++progress, message: 'Waiting' };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  }, PROGRESS_MS).unref();
  return () => clearInterval(timer);
}

export interface ToolRequest {
  id: RequestId;
  name: string;
  args: Payload;
  meta: Payload | undefined;
  clientName: string | undefined;
  signal: AbortSignal;
}

interface ServerOptions {
  /** The tools that are answered besides those in the list. */
  unlisted?: string[];
  onList?: (clientName: string | undefined) => void;
}

/** Uses the SDK's low-level server, because the high-level one refuses sloppy arguments before we could read them. */
export function serverFor(
  answer: (request: ToolRequest) => Promise<ToolOutcome>,
  { unlisted = [], onList }: ServerOptions = {},
): Server {
  const server = new Server(
    { name: 'agent-messaging', version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', (_request, context) => {
    onList?.(clientName(server, context));
    return { tools: listTools() };
  });
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: args = {} } }, context) => {
    if (!unlisted.includes(name)) toolNamed(name);
    const { id, signal, _meta: meta } = context.mcpReq;
    const request = { id, name, args, meta, signal, clientName: clientName(server, context) };
    const { text, isError } = await answer(request).finally(reportProgress(context));
    return { content: [{ type: 'text', text }], ...(isError && { isError }) };
  });
  return server;
}

/** The server on stdio. Only it has the tool `hook`, which reads this machine's disk. */
export function createServer(sessions: Sessions, outbox: Outbox, onUse: () => void): Server {
  return serverFor(
    async ({ id, name, args, meta, signal, clientName }) => {
      const client = profileOf(clientName);
      const outcome = await (name === 'hook'
        ? callHook(sessions, client.name, args, meta)
        : callTool(name, args, { ...sessions.connect(client, meta, args), client, signal }));
      sessions.lookForOverlaps();
      onUse();
      if (outcome.handover) outbox.expect(id, outcome.handover, signal, !client.cancelsFinishedCalls);
      return outcome;
    },
    {
      unlisted: ['hook'],
      onList(name) {
        void sessions.attach(profileOf(name));
        onUse();
      },
    },
  );
}
