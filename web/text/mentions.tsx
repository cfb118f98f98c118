// The server's own rules say which name a mention means.
import type { ComponentChild } from 'preact';
import { mentions } from '../../src/core/messages/mentions.js';
import { EVERYONE, HUMAN, sameName } from '../../src/core/messages/names.js';

const MOST_MENTIONS = 100;

function isReal(mention: string, names: string[]): boolean {
  const known = [EVERYONE, HUMAN, ...names];
  return mentions(mention)
    .flat()
    .some((meant) => known.some((name) => sameName(name, meant)));
}

/** Highlights each `@name`. With `names`, only those that reach someone. */
export function withMentions(text: string, names: string[] | undefined): ComponentChild {
  const parts = text.split(/(?<![^\s(])(@\p{L}[\p{L}\p{M}\p{Nd}_-]{0,31})(?![\p{L}\p{Nd}_-]|[./]\w)/u);
  if (parts.length > 2 * MOST_MENTIONS) return text;
  return parts.map((part, index) =>
    index % 2 && (!names || isReal(part, names)) ? <span class="mention">{part}</span> : part,
  );
}
