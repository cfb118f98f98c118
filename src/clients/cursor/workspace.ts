// Cursor may start a server of the user's configuration in the home folder, so its entry names the workspace.

import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { attempt } from '../../base/errors.js';
import { expandHome, nativePath, realPath } from '../../base/paths.js';

export const WORKSPACE_VARIABLE = 'AGENT_MESSAGING_WORKSPACE';

function isWorkspace(path: string): boolean {
  return (
    attempt(() => isAbsolute(path) && statSync(path).isDirectory() && realPath(path) !== realPath(homedir())) ?? false
  );
}

/**
 * The variable may come unexpanded, or as the folder that holds `.cursor`, which for the user's configuration is the
 * home. Then the list of open folders is tried, which Cursor passes but does not document.
 */
export function cursorWorkspace(env: NodeJS.ProcessEnv): string | undefined {
  const named = env[WORKSPACE_VARIABLE];
  if (named === undefined) return undefined;
  const open = env.WORKSPACE_FOLDER_PATHS ?? '';
  return [named, open, ...open.split(',')].map((path) => nativePath(expandHome(path))).find(isWorkspace);
}
