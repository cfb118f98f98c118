// Reads HEAD from a reftable, git's binary store of refs. Git's own documentation of the format is "technical/reftable".
// Asking git would add a process to each hook and call.
import { join } from 'node:path';
import { peek, readPart } from '../base/files.js';

/** Refs are sorted, and only a few, such as AUTO_MERGE, come before HEAD. */
const START_BYTES = 4096;
const [DELETED, ONE_ID, TWO_IDS, SYMBOLIC] = [0, 1, 2, 3];

/** Undefined if this table does not mention HEAD. Throws if it is cut short. */
function headIn(table: Buffer): string | undefined {
  const isFirstVersion = table.readUInt8(4) === 1;
  const idBytes = !isFirstVersion && table.toString('latin1', 24, 28) === 's256' ? 32 : 20;
  const block = isFirstVersion ? 24 : 28;
  if (table.toString('latin1', block, block + 1) !== 'r') return undefined;
  // The block ends in a list of 3-byte offsets and their count.
  const length = table.readUIntBE(block + 1, 3);
  const end = length > table.length ? table.length : length - 2 - 3 * table.readUInt16BE(length - 2);
  let at = block + 4;
  const take = (count: number): Buffer => {
    at += count;
    return table.subarray(at - count, at);
  };
  const number = (): number => {
    for (let value = -1; ; ) {
      const byte = table.readUInt8(at++);
      value = (value + 1) * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  };
  for (let name = ''; at < end && name < 'HEAD'; ) {
    const [shared, lengthAndType] = [number(), number()];
    name = name.slice(0, shared) + take(Math.floor(lengthAndType / 8)).toString('latin1');
    const [type, _updateIndex] = [lengthAndType % 8, number()];
    const value = take(type === SYMBOLIC ? number() : type === TWO_IDS ? 2 * idBytes : type === ONE_ID ? idBytes : 0);
    if (name === 'HEAD') return type === DELETED ? '' : type === SYMBOLIC ? `ref: ${value}` : value.toString('hex');
  }
  return undefined;
}

/** What the file HEAD would hold without a reftable. */
export function reftableHead(gitDir: string): string | undefined {
  const folder = join(gitDir, 'reftable');
  const newestFirst = (peek(join(folder, 'tables.list'))?.match(/\S+/g) ?? []).reverse();
  try {
    for (const table of newestFirst) {
      const head = headIn(readPart(join(folder, table), 'start', START_BYTES));
      if (head !== undefined) return head;
    }
  } catch {
    // Git has just replaced the table, or it is damaged. An older one could name the wrong branch.
  }
  return undefined;
}
