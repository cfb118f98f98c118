import { isRecord } from '../../base/files.js';
import type { Client, HookEvent, Payload } from '../client.js';
import { isInSight, lastMessages, objectOf, readCommonFields, textOf, writeCommonOutput } from '../common.js';
import { geminiFiles } from './path-correction.js';
import { geminiTraces } from './traces.js';

export const SUBAGENT_TOOL = 'invoke_agent';

/** A permission prompt names only the kind of tool, unless that is a server's. */
function askedFor(details: unknown): Pick<HookEvent, 'tool' | 'toolInput'> {
  if (!isRecord(details)) return {};
  const { type, command, filePath, toolName } = details;
  if (type === 'exec') return { tool: 'run_shell_command', toolInput: { command } };
  if (type === 'edit') return { tool: 'replace', toolInput: { file_path: filePath } };
  return { tool: textOf(toolName) ?? textOf(type) };
}

/** Gemini's own lines follow a command's output, and this one only if it has failed. */
const EXIT_CODE = /\nExit Code: \d+\n(?:(?:Signal|Background PIDs): .*\n)*Process Group PGID: /;

const NO_ANSWER = '[no response text]';

/** Gemini reports a failed request as any other end of a turn. Its transcript tells them apart. */
function endingOf({ prompt_response: response, transcript_path: transcript }: Payload): Partial<HookEvent> {
  const last = lastMessages(textOf(transcript)).findLast(({ type }) => type !== 'info' && type !== 'warning');
  const lastWords = response === NO_ANSWER ? undefined : textOf(response);
  if (last?.type === 'error' && String(last.content).startsWith('[API Error'))
    return { kind: 'failure', error: textOf(last.content), lastWords };
  // A model may also end its turn without a word.
  if (response === NO_ANSWER && last?.type !== 'gemini') return { kind: 'failure', error: 'no answer from the model' };
  // The response joins all that the model said in the turn, and so starts with its first words.
  return { lastWords: (lastWords && last?.type === 'gemini' && textOf(last.content)) || lastWords };
}

/** Without a terminal, Gemini puts what the start hooks said before the prompt. */
function typedPart(prompt: string | undefined): string | undefined {
  return textOf(prompt?.replace(/^<hook_context>.*?<\/hook_context>\s*/s, ''));
}

export const gemini: Client = {
  id: 'gemini',
  name: 'gemini-cli',
  mcpName: /^gemini-cli/,
  // It may cut a result at 40,000 characters, and a hook's text becomes part of the result.
  limits: { hook: { characters: 10_000 }, result: { characters: 30_000 } },
  longestWaitSeconds: 550,
  variables: { directory: 'GEMINI_PROJECT_DIR' },
  shellVariables: ['GEMINI_CLI'],
  tools: { edit: ['write_file', 'replace'], shell: ['run_shell_command'], read: ['read_file'] },
  filesMeant: geminiFiles,
  addedArguments: ['wait_for_previous'],
  traces: geminiTraces,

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
    const mute = event.kind === 'before-tool' || (event.kind === 'start' && event.cause === 'clear');
    return {
      ...event,
      ...(event.kind === 'stop' && endingOf(payload)),
      prompt: event.kind === 'prompt' ? typedPart(event.prompt) : undefined,
      // Gemini would print a prevented stop's line twice. The notice comes back as a prompt, which says who wrote.
      shows: { line: isInSight(event) && !mute && event.kind !== 'stop' },
      hasFailed: EXIT_CODE.test(textOf(objectOf(payload.tool_response)?.llmContent)?.slice(-300) ?? ''),
      delegates: event.tool === SUBAGENT_TOOL,
      mute,
    };
  },

  writeHook: (event, result) =>
    result.denial ? { json: { decision: 'deny', reason: result.denial } } : writeCommonOutput(event, result),
};
