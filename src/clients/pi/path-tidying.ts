// pi 1.11 takes a path as it is written. Earlier versions tidy it first, so that "@cart.ts" changes cart.ts.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isRecord, parseJson, peek } from '../../base/files.js';
import { absolutePath, realPath, upwards } from '../../base/paths.js';
import type { PathUse } from '../client.js';
import { textOf } from '../common.js';

const UNUSUAL_SPACES = /[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g;

/** The version of the pi that this runs in. Its manifest is above its script, or beside its compiled program. */
export function runningVersion(): string | undefined {
  const { env, argv, execPath } = process;
  for (const folder of [env.PI_PACKAGE_DIR ?? dirname(execPath), ...upwards(dirname(realPath(argv[1] ?? execPath)))]) {
    const manifest = parseJson(peek(join(folder, 'package.json')));
    if (isRecord(manifest) && 'piConfig' in manifest) return textOf(manifest.version);
  }
  return undefined;
}

export function piFiles(spelling: string, { cwd, tool, version }: PathUse): string[] {
  const plain = spelling.replace(UNUSUAL_SPACES, ' ');
  const tidied = plain.replace(/^@/, '');
  if (version === undefined) return [...new Set([spelling, tidied])];
  if (version.localeCompare('1.11', 'en', { numeric: true }) < 0) return [tidied];
  // A tool that needs an existing file still tries plain spaces.
  return [tool === 'write' || existsSync(absolutePath(spelling, cwd)) ? spelling : plain];
}
