import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

/** The least that the SDK needs to answer tool calls on stdio. */
export function serve(answer: (tool: string, args: Record<string, unknown>) => string | Promise<string>): void {
  serveStdio(() => {
    const server = new Server({ name: 'baseline', version: '1.0.0' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: [] }));
    server.setRequestHandler('tools/call', async ({ params }) => ({
      content: [{ type: 'text', text: await answer(params.name, params.arguments ?? {}) }],
    }));
    return server;
  });
}
