import type { Client } from '../client.js';
import { readCommonFields, writeCommonOutput } from '../common.js';

export const SUBAGENT_TOOL = 'invoke_agent';

export const gemini: Client = {
  id: 'gemini',
  name: 'gemini-cli',
  mcpName: /^gemini-cli/,
  longestWaitSeconds: 550,
  variables: { directory: 'GEMINI_PROJECT_DIR' },
  tools: { edit: ['write_file', 'replace'], shell: ['run_shell_command'] },
  addedArguments: ['wait_for_previous'],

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
        delegates: event.tool === SUBAGENT_TOOL,
        mute: event.kind === 'before-tool' || (event.kind === 'start' && event.cause === 'clear'),
      }
    );
  },

  writeHook: (event, result) =>
    result.denial ? { json: { decision: 'deny', reason: result.denial } } : writeCommonOutput(event, result),
};
