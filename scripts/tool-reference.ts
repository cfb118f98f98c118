// Writes docs/tools.md from the tool definitions. With --check, fails if the file is out of date instead.
import { readFileSync, writeFileSync } from 'node:fs';
import { listTools } from '../src/mcp/tools/index.js';
import { INSTRUCTIONS } from '../src/render/instructions.js';

const FILE = 'docs/tools.md';

function section({ name, description, inputSchema }) {
  const rows = Object.entries(inputSchema.properties).map(([argument, schema]) => {
    const range = schema.maximum ? `, ${schema.minimum}–${schema.maximum}` : '';
    const type = schema.enum?.map((value) => `\`${value}\``).join(', ') ?? schema.type + range;
    return `| \`${argument}\`${inputSchema.required?.includes(argument) ? ' (required)' : ''} | ${type} | ${schema.description} |`;
  });
  return [`## ${name}`, '', description, '', '| Argument | Type | Meaning |', '|---|---|---|', ...rows].join('\n');
}

const page = `# Tools

Generated from the tool definitions by \`npm run docs\`. [Talk](talk.md#read-results-in-a-program) describes the results.

The tool list is ${Buffer.byteLength(JSON.stringify(listTools()))} bytes of JSON. A client also shows its model these ${Buffer.byteLength(INSTRUCTIONS)} bytes of instructions:

${INSTRUCTIONS.replace(/^/gm, '> ').replaceAll('\n', '\n>\n')}

${listTools().map(section).join('\n\n')}
`;

if (!process.argv.includes('--check')) writeFileSync(FILE, page);
else if (readFileSync(FILE, 'utf8') !== page) throw new Error(`${FILE} is out of date. Run \`npm run docs\`.`);
