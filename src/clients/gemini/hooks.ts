import { isRecord } from '../../base/files.js';
import type { Client, HookEvent } from '../client.js';
import { readCommonFields, textOf, writeCommonOutput } from '../common.js';

export const SUBAGENT_TOOL = 'invoke_agent';

/** A permission prompt names only the kind of tool, unless that is a server's. */
function askedFor(details: unknown): Pick<HookEvent, 'tool' | 'toolInput'> {
  if (!isRecord(details)) return {};
  const { type, command, filePath, toolName } = details;
  if (type === 'exec') return { tool: 'run_shell_command', toolInput: { command } };
  if (type === 'edit') return { tool: 'replace', toolInput: { file_path: filePath } };
  return { tool: textOf(toolName) ?? textOf(type) };
}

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
      Notification: 'permission',
      PreCompress: 'start',
    });
    if (event.kind === 'permission')
      return payload.notification_type === 'ToolPermission' ? { ...event, ...askedFor(payload.details) } : undefined;
    // With the trigger `auto` it fires before every request, whether or not anything is then compressed.
    if (event.name === 'PreCompress')
      return payload.trigger === 'manual' ? { ...event, cause: 'compact', mute: true } : undefined;
    return {
      ...event,
      delegates: event.tool === SUBAGENT_TOOL,
      mute: event.kind === 'before-tool' || (event.kind === 'start' && event.cause === 'clear'),
    };
  },

  writeHook: (event, result) =>
    result.denial ? { json: { decision: 'deny', reason: result.denial } } : writeCommonOutput(event, result),
};
