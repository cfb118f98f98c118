// A room as one gzipped JSON file, which every send locks, reads and rewrites. It starts full of generated prose.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Random } from '../support/random.js';
import { WRITERS } from '../support/text.js';
import { serve } from './serve.js';

const kept = Number(process.argv[2]);
const file = `room-${process.pid}.json.gz`;

const entry = (content: string) => ({
  id: randomUUID(),
  sender: 'Hans',
  content,
  timestamp: new Date().toISOString(),
  type: 'text',
});
type Entry = ReturnType<typeof entry>;

const load = (): Entry[] => JSON.parse(gunzipSync(readFileSync(file)).toString()).messages;
const save = (messages: Entry[]): void => writeFileSync(file, gzipSync(JSON.stringify({ messages })));

function send(content: string): string {
  mkdirSync(`${file}.lock`);
  save([...load(), entry(content)].slice(-kept));
  rmdirSync(`${file}.lock`);
  return 'Message sent: #1';
}

function search(query: string): string {
  return `Found ${load().filter(({ content }) => content.toLowerCase().includes(query)).length}`;
}

const random = new Random(1);
save(Array.from({ length: kept }, () => entry(WRITERS.prose(random))));
serve((tool, { message, query }) => (tool === 'send_message' ? send(String(message)) : search(String(query))));
