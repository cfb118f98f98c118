// Markdown as Preact nodes. No text ever becomes markup, and nothing here makes the browser fetch anything.
import type { MarkedToken, Token, Tokens } from 'marked';
import type { ComponentChild, ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { CodeBlock } from './code-block.js';
import { visible } from './format.js';
import { lex } from './lex.js';
import { withMentions } from './mentions.js';

const MARKERS: Record<string, string> = { '+': 'plus', '-': 'minus' };

type Names = string[] | undefined;

function link(href: string, label: ComponentChildren, raw: string): ComponentChild {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return raw;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ header, rows }: Tokens.Table, names: Names): ComponentChild {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="table-frame" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {header.map((cell) => (
              <th class={cell.align ?? undefined}>{nodes(cell.tokens, names)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td class={cell.align ?? undefined}>{nodes(cell.tokens, names)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function list({ ordered, items }: Tokens.List, names: Names): ComponentChild {
  if (!ordered) {
    // A plus or a minus may mark a line of a diff, so neither becomes a bullet.
    return (
      <ul>
        {items.map((item) => (
          <li class={MARKERS[item.raw.trimStart().charAt(0)]}>{nodes(item.tokens, names)}</li>
        ))}
      </ul>
    );
  }
  // Items keep the numbers that they were given, unless all have a 1, which asks for counting.
  const written = items.map(({ raw }) => Number.parseInt(raw, 10));
  const numbers = written.every((number) => number === 1) ? written.map((_, index) => index + 1) : written;
  return (
    <ol style={{ '--digits': String(Math.max(...numbers)).length }}>
      {items.map((item, index) => (
        <li value={numbers[index]}>{nodes(item.tokens, names)}</li>
      ))}
    </ol>
  );
}

function node(token: MarkedToken | { type: 'unread'; raw: string }, names: Names): ComponentChild {
  switch (token.type) {
    case 'space':
      return null;
    case 'paragraph':
      return <p>{nodes(token.tokens, names)}</p>;
    case 'heading':
      // Not a real heading: a message has no part in the page's outline.
      return <p class="heading">{nodes(token.tokens, names)}</p>;
    case 'text':
      return token.tokens ? nodes(token.tokens, names) : withMentions(token.raw, names);
    case 'escape':
      // The backslash stays: it is more often part of a path or a pattern than an escape.
      return token.raw;
    case 'unread':
      return <span class="literal">{token.raw}</span>;
    case 'strong':
      return <strong>{nodes(token.tokens, names)}</strong>;
    case 'em':
      return <em>{nodes(token.tokens, names)}</em>;
    case 'del':
      return <del>{nodes(token.tokens, names)}</del>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return (
        <CodeBlock
          code={token.text}
          info={token.codeBlockStyle ? '' : /^ *(?:`+|~+)([^\n]*)/.exec(token.raw)?.[1]?.trim()}
        />
      );
    case 'blockquote':
      return <blockquote>{nodes(token.tokens, names)}</blockquote>;
    case 'list':
      return list(token, names);
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token, names);
    case 'br': {
      const [end = '', indentation] = token.raw.split('\n');
      return [end.trim(), <br />, indentation];
    }
    case 'hr':
      return <hr />;
    case 'link':
      // A bare name@host is more often a package's version or a git remote than an address.
      if (token.href === `mailto:${token.raw}`) return token.raw;
      if (token.raw.startsWith('<')) return link(token.href, token.raw, token.raw);
      return link(token.href, token.text.trim() ? nodes(token.tokens, names) : token.href, token.raw);
    case 'image':
      return link(token.href, `Image: ${token.text || token.href}`, token.raw);
    case 'html':
      return token.block ? <p class="literal">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return <p class="literal">{token.raw.trimEnd()}</p>;
  }
}

function nodes(tokens: Token[], names: Names): ComponentChild[] {
  return tokens.map((token) => node(token as MarkedToken, names));
}

/** With `names`, the agents of the room, a mention of anyone else is not highlighted. */
export function Markdown({ text, names }: { text: string; names?: Names }) {
  const shown = useMemo(() => visible(text), [text]);
  const tokens = useMemo(() => lex(shown), [shown]);
  return useMemo(
    () => <div class="markdown">{tokens ? nodes(tokens, names) : <p class="literal">{shown}</p>}</div>,
    [shown, names?.join(' ')],
  );
}
