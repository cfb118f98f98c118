#!/usr/bin/env node
const args = process.argv.slice(2);

if (args.length === 0) void import('./mcp/main.js').then(({ main }) => main());
else if (args[0] === 'hook' && /^\w/.test(args[1] ?? '') && !args.some((arg) => /^(-h|--help)$/.test(arg))) {
  void import('./hooks/main.js').then(({ main }) => main(args.slice(1)));
} else void import('./cli/main.js').then(({ main }) => main(args));
