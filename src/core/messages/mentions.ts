/** The text outside fenced code blocks. A fence that is never closed runs to the end, as in Markdown. */
function outsideFences(text: string): string {
  let open: string | undefined;
  const lines = text.split('\n').map((line) => {
    const [, fence, rest = ''] = /^[ \t>]*(`{3,}|~{3,})(.*)/s.exec(line) ?? [];
    if (open === undefined) {
      if (fence === undefined || rest.includes('`')) return line;
      open = fence;
    } else if (fence?.startsWith(open) && rest.trim() === '') {
      open = undefined;
    }
    return '';
  });
  return lines.join('\n');
}

function isIndentedCode(paragraph: string): boolean {
  return paragraph.split('\n').every((line) => /^( {4}|\t)(?!\s*([-*]|\d+\.) )|^\s*$/.test(line));
}

/** A run of backticks starts code only if a run of the same length follows. */
function outsideSpans(paragraph: string): string {
  const parts = paragraph.split(/(`+)/);
  let text = '';
  for (let index = 0; index < parts.length; index += 2) {
    text += `${parts[index]} `;
    const close = parts.indexOf(parts[index + 1] ?? '`', index + 2);
    if (close > 0) index = close - 1;
  }
  return text;
}

// Skips an @ inside an e-mail address, a path or a URL, and one that starts the name of a package or a host.
const MENTION =
  /(?<![A-Za-z0-9@\\]|[A-Za-z0-9][_+-]|(?<!@\S{1,40})\/|:\/\/\S{0,200})@(\p{L}[\p{L}\p{M}\p{Nd}_-]*)([./]\w+)?/gu;

/** For each `@word` outside code, the names that it may mean, the likeliest first. */
export function mentions(text: string): string[][] {
  if (!text.includes('@')) return [];
  const prose = outsideFences(text)
    .split(/\n[ \t\r]*\n/)
    .filter((paragraph) => !isIndentedCode(paragraph))
    .map(outsideSpans)
    .join('\n');
  const words = new Set(
    [...prose.matchAll(MENTION)].flatMap(([, word = '', tail = '']) =>
      // A capital after the dot starts a sentence, and so is no part of a host's name.
      /^(\.[A-Z]|$)/.test(tail) ? (word + tail).slice(0, 40) : [],
    ),
  );
  // Chinese and Japanese put no space after a name, and Markdown may put _ there.
  return [...words].map((word) =>
    word.includes('.')
      ? [word]
      : [word, word.replace(/(--.*|[_-]+)$/, ''), word.replace(/[^\p{Script=Latin}\p{M}\d_-].*/u, '')],
  );
}

/** What follows the @ that a text opens with, whether or not it could be a name. Emphasis, a quote or a bracket may come first. */
export function openingWord(text: string): string | undefined {
  return /^[\s\p{Cf}\p{Initial_Punctuation}*_"'([„]*[@＠]+\s*(\S{0,40})/u
    .exec(text)?.[1]
    ?.replace(/(?<!\/)[^\p{L}\p{M}\p{N}/]+$/u, '');
}

/** The scope of a word such as `types/node`. Registries allow no capitals there. */
export function packageScope(word: string): string | undefined {
  return /^([a-z0-9][a-z0-9._-]*)\//.exec(word)?.[1];
}
