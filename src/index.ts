#!/usr/bin/env node
const args = process.argv.slice(2);

if (args.length === 0) void import('./mcp/main.js').then(({ main }) => main());
else void import('./cli/main.js').then(({ main }) => main(args));
