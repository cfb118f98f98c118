import { LONGEST_PATH, nativePath } from '../base/paths.js';
import type { Client, EndedCall, HookEvent, Payload } from './client.js';
import { textOf } from './common.js';

const PATCH_HEADER = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)/s;
const WHOLE_FILE = /^\*\*\* (?:Add|Delete) File: (.*)\r?\n?((?:\+.*\r?\n?)*)/gm;

/** Every file that a patch adds, changes, deletes, or moves from or to. */
function filesOfPatch(patch: string): string[] {
  // Codex accepts an indented header. A context line can look like one too, and then we only check a file too many.
  return patch.split(/\r?\n/).flatMap((line) => PATCH_HEADER.exec(line)?.[1]?.trim() || []);
}

const patchesIn = (input: Payload): string[] =>
  [input.command, input.patchText].flat().flatMap((value) => textOf(value) ?? []);

/** The files that a call of a client's edit tool would change. */
export function editedFiles(input: Payload): string[] {
  const named = [input.file_path, input.filePath, input.notebook_path, input.path].flatMap(
    (value) => textOf(value) ?? [],
  );
  return [...named, ...patchesIn(input).flatMap(filesOfPatch)].filter((path) => !path.includes('\0'));
}

/** The files that a call would delete or write anew, each with its new content. */
function replacedFiles(tool: string, input: Payload): Record<string, string> {
  const content = /^delete$/i.test(tool) ? '' : (input.content ?? input.contents ?? input.file_text);
  if (typeof content === 'string') return Object.fromEntries(editedFiles(input).map((path) => [path, content]));
  const sections = patchesIn(input).flatMap((patch) => [...patch.matchAll(WHOLE_FILE)]);
  return Object.fromEntries(sections.map(([, path = '', lines = '']) => [path.trim(), lines.replace(/^\+/gm, '')]));
}

/** Every text in a call's input but its paths and a patch's headers. */
function textIn(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null || depth > 3) return textOf(value)?.replace(/^\*\*\* .*/gm, '') ?? '';
  return Object.entries(value)
    .flatMap(([key, inner]) => (/path$/i.test(key) ? [] : textIn(inner, depth + 1)))
    .join('\n');
}

/** What a call of one of a client's own tools would do. */
export type Action =
  /** `text` is what it would write and replace, if the call says so. `replaced` has the new content of each file that it writes anew or deletes. */
  | { kind: 'edit'; paths: string[]; text?: string | undefined; replaced?: Record<string, string> }
  /** `directory` is where the command runs, if the call says so. It may be relative to the session's. */
  | { kind: 'shell'; command: string; directory: string | undefined; inBackground?: true | undefined }
  /** The client would remove the worktree that the session is in, with all that is uncommitted there. */
  | { kind: 'remove-worktree' }
  | { kind: 'other' };

export function actionOf({ tools }: Pick<Client, 'tools'>, tool = '', input: Payload = {}): Action {
  const isAmong = (names: string[]): boolean => names.some((name) => name.toLowerCase() === tool.toLowerCase());
  if (isAmong(tools.edit))
    return {
      kind: 'edit',
      paths: editedFiles(input),
      text: textIn(input) || undefined,
      replaced: replacedFiles(tool, input),
    };
  if (tool === 'ExitWorktree' && input.action === 'remove') return { kind: 'remove-worktree' };
  const command = isAmong(tools.shell) ? textOf(input.command) : undefined;
  if (command === undefined) return { kind: 'other' };
  const directory = textOf(input.workdir) ?? textOf(input.dir_path) ?? textOf(input.working_directory);
  const inBackground = input.run_in_background === true || input.is_background === true || undefined;
  return { kind: 'shell', command, directory: directory && nativePath(directory), inBackground };
}

/** The files that a call of a read tool names, as the client resolves them. They may be relative to `cwd`. */
export function filesRead(
  client: Client,
  { tool = '', toolInput: input = {} }: EndedCall,
  cwd: string,
  version?: string,
): string[] {
  // One tool may both read and edit.
  if (input.command !== 'view' && !client.tools.read.some((name) => name.toLowerCase() === tool.toLowerCase()))
    return [];
  const paths = editedFiles(input).filter((path) => path.length <= LONGEST_PATH);
  return paths.flatMap((path) => client.filesMeant?.(path, { cwd, tool, input, version }) ?? path);
}

/** An action, with the subagent that takes it. */
export type ResolvedAction = Action & { subagent: string | undefined };

/** The same, with each path as the client resolves it. One that is too long for any file is left for the checks to refuse. */
export function resolvedAction(
  client: Client,
  { tool = '', toolInput = {}, version, subagent }: HookEvent,
  cwd: string,
): ResolvedAction {
  const action = { ...actionOf(client, tool, toolInput), subagent };
  if (action.kind !== 'edit') return action;
  const use = { cwd, tool, input: toolInput, version };
  const meant = (path: string): string[] => (path.length <= LONGEST_PATH && client.filesMeant?.(path, use)) || [path];
  const replaced = Object.entries(action.replaced ?? {}).flatMap(([path, content]) =>
    meant(path).map((one) => [one, content]),
  );
  return { ...action, paths: action.paths.flatMap(meant), replaced: Object.fromEntries(replaced) };
}
