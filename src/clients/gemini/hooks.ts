import { type Client, readCommonFields, writeCommonOutput } from '../client.js';

export const gemini: Client = {
  id: 'gemini',
  name: 'gemini-cli',
  mcpName: /^gemini-cli/,
  longestWaitSeconds: 550,
  variables: { directory: 'GEMINI_PROJECT_DIR' },

  readHook(payload) {
    const event = readCommonFields(payload, {
      SessionStart: 'start',
      BeforeAgent: 'prompt',
      BeforeTool: 'before-tool',
      AfterTool: 'after-tool',
      AfterAgent: 'stop',
      SessionEnd: 'end',
    });
    return (
      event && {
        ...event,
        delegates: event.tool === 'invoke_agent',
        mute: event.kind === 'before-tool' || (event.kind === 'start' && event.cause === 'clear'),
      }
    );
  },

  writeHook: (event, result) =>
    result.denial ? { json: { decision: 'deny', reason: result.denial } } : writeCommonOutput(event, result),
};
