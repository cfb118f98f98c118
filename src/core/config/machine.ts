// A host name changes with the network on some systems, so a machine keeps the one that it had when we first saw it.

import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { peek } from '../../base/files.js';
import { system } from '../../base/system/index.js';

/** A home may be shared between machines, so each has a file of its own there, where the system can tell them apart. */
function fileIn(home: string): string {
  return join(home, `machine-${system.machineId()?.replace(/\W/g, '').slice(0, 8) || 'name'}`);
}

export function machineName(home: string): string {
  return peek(fileIn(home))?.trim() || hostname();
}

export function keepMachineName({ home, machine }: { home: string; machine: string }): void {
  try {
    if (peek(fileIn(home))?.trim()) return;
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(fileIn(home), `${machine}\n`, { mode: 0o600 });
  } catch {
    // The host name serves until the file can be written.
  }
}
