import { type Payload, textOf } from './client.js';

const EDIT_TOOL = /^(write|edit|multiedit|notebookedit|write_file|replace|apply_patch|patch|strreplace|delete)$/i;
const PATCH_HEADER = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)/s;

/** Every file that a patch adds, changes, deletes, or moves from or to. */
function filesOfPatch(patch: string): string[] {
  // Codex accepts an indented header. A context line can look like one too, and then we only check a file too many.
  return patch.split(/\r?\n/).flatMap((line) => PATCH_HEADER.exec(line)?.[1]?.trim() || []);
}

export function isEditTool(tool: string | undefined): boolean {
  return EDIT_TOOL.test(tool ?? '');
}

/** The files that a call of a client's edit tool would change. */
export function editedFiles(tool: string | undefined, input: Payload = {}): string[] {
  if (!isEditTool(tool)) return [];
  const named = [input.file_path, input.filePath, input.notebook_path, input.path].flatMap(
    (value) => textOf(value) ?? [],
  );
  const patches = [input.command, input.patchText].flat().flatMap((value) => textOf(value) ?? []);
  return [...named, ...patches.flatMap(filesOfPatch)].filter((path) => !path.includes('\0'));
}
