// Markdown as Preact nodes. No text ever becomes markup, and nothing here makes the browser fetch anything.
import type { MarkedToken, Token, Tokens } from 'marked';
import type { ComponentChild, ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { visible } from './format.js';
import { lex } from './lex.js';

const MOST_MENTIONS = 100;

function link(href: string, label: ComponentChildren, raw: string): ComponentChild {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return raw;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function withMentions(text: string): ComponentChild {
  const parts = text.split(/(?<![^\s(])(@\p{L}[\p{L}\p{M}\p{Nd}_-]{0,31})(?![\p{L}\p{Nd}_-]|[./]\w)/u);
  if (parts.length > 2 * MOST_MENTIONS) return text;
  return parts.map((part, index) => (index % 2 ? <span class="mention">{part}</span> : part));
}

function table({ header, rows }: Tokens.Table): ComponentChild {
  return (
    <table>
      <thead>
        <tr>
          {header.map((cell) => (
            <th class={cell.align ?? undefined}>{nodes(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td class={cell.align ?? undefined}>{nodes(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function node(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case 'space':
      return null;
    case 'paragraph':
      return <p>{nodes(token.tokens)}</p>;
    case 'heading':
      // Not a real heading: a message has no part in the page's outline.
      return <p class="heading">{nodes(token.tokens)}</p>;
    case 'text':
      return token.tokens ? nodes(token.tokens) : withMentions(token.text);
    case 'escape':
      return token.text;
    case 'strong':
      return <strong>{nodes(token.tokens)}</strong>;
    case 'em':
      return <em>{nodes(token.tokens)}</em>;
    case 'del':
      return <del>{nodes(token.tokens)}</del>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return (
        <pre>
          <code>{token.text}</code>
        </pre>
      );
    case 'blockquote':
      return <blockquote>{nodes(token.tokens)}</blockquote>;
    case 'list': {
      const items = token.items.map((item) => <li>{nodes(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token);
    case 'br':
      return <br />;
    case 'hr':
      return <hr />;
    case 'link':
      return link(token.href, token.text.trim() ? nodes(token.tokens) : token.href, token.raw);
    case 'image':
      return link(token.href, `Image: ${token.text || token.href}`, token.raw);
    case 'html':
      return token.block ? <p class="literal">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return <p class="literal">{token.raw.trimEnd()}</p>;
  }
}

function nodes(tokens: Token[]): ComponentChild[] {
  return tokens.map((token) => node(token as MarkedToken));
}

export function Markdown({ text }: { text: string }) {
  return useMemo(() => {
    const shown = visible(text);
    const tokens = lex(shown);
    return <div class="markdown">{tokens ? nodes(tokens) : <p class="literal">{shown}</p>}</div>;
  }, [text]);
}
