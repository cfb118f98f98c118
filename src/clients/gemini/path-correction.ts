// Gemini corrects the path that its model gives, and its hooks have only the model's spelling.
import { existsSync, readdirSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { slashedRelative } from '../../base/paths.js';
import type { PathUse } from '../client.js';

/** Gemini searches 50 folders and passes over those that git ignores. We cannot tell which, so we search more. */
const MOST_FOLDERS = 500;
const NEVER_SEARCHED = ['.git', 'node_modules'];

/** A leading `@` is a mention, unless something on disk has it in its name. */
function withoutMention(path: string, cwd: string): string {
  const [first = ''] = path.split(/[/\\]/);
  return path.startsWith('@') && !existsSync(join(cwd, first)) ? path.replace(/^@[/\\]*(?=.)/, '') : path;
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function filesEndingIn(ending: string, cwd: string): string[] {
  const [folders, found] = [[cwd], [] as string[]];
  for (const [searched, folder] of folders.entries()) {
    if (searched === MOST_FOLDERS) break;
    try {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (entry.isDirectory() && !NEVER_SEARCHED.includes(entry.name)) folders.push(join(folder, entry.name));
        if (entry.isFile() && entry.name === basename(ending)) found.push(join(folder, entry.name));
      }
    } catch {
      // Gemini cannot read that folder either.
    }
  }
  return found.filter((file) => `/${slashedRelative(cwd, file)}`.endsWith(ending.normalize()));
}

export function geminiFiles(spelling: string, { cwd, tool, input }: PathUse): string[] {
  const given = withoutMention(spelling, cwd);
  const direct = decoded(resolve(cwd, given));
  const searches = tool !== 'write_file' && input.old_string !== '' && !isAbsolute(spelling) && !existsSync(direct);
  // It takes the one that git does not ignore, and gives up if there are several.
  const found = searches ? filesEndingIn(given.replaceAll('\\', '/'), cwd) : [];
  return found.length > 0 ? found : [direct];
}
