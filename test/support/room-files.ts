import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** Written by mcp_agent_messenging for the project /home/dev/shop. */
export const FIXTURE_NAME = 'e828acfc792e3bbcd2a6c6c35323cb44b7b438741c168c8ec59aefe347f193bb.json.gz';
export const FIXTURE = readFileSync(new URL(`../fixtures/${FIXTURE_NAME}`, import.meta.url));
export const FIXTURE_JSON = gunzipSync(FIXTURE).toString();

export function save(folder, name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export function generatedRoom(world, count, content = (index) => `message ${index}`) {
  const messages = Array.from({ length: count }, (_, index) => {
    return {
      id: `old-${index}`,
      sender: 'Greta',
      content: content(index),
      timestamp: new Date(1.7e12 + index * 1000).toISOString(),
    };
  });
  return save(world.root, 'generated.json', JSON.stringify({ projectPath: world.project, messages }));
}
