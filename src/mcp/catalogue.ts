// What a client shows its model. Every agent pays for these bytes in every request.
import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { inputSchema } from './parameters.js';
import { TOOLS } from './tools/index.js';

/** Without this, some clients keep a tool from their model until it searches for it. */
const LOAD_AT_ONCE = { 'anthropic/alwaysLoad': true };

export function listTools(): ListedTool[] {
  return TOOLS.map(({ name, description, effect, parameters }) => ({
    name,
    description,
    inputSchema: inputSchema(parameters),
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: false,
      idempotentHint: effect !== 'add',
      openWorldHint: false,
    },
    _meta: LOAD_AT_ONCE,
  }));
}
