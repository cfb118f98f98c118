import type { ComponentChild } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { highlight, Piece, paint } from '../highlight.js';
import { CopyButton } from '../views/copy-button.js';

const PLAIN = ['', 'text', 'txt', 'plain', 'plaintext'];

export function loadHighlighter(): Promise<{ highlight: typeof highlight; paint: typeof paint }> {
  return import(new URL('highlight.js', document.baseURI).href);
}

function spans(pieces: Piece[]): ComponentChild[] {
  return pieces.map((piece) => {
    if (piece.type !== 'element') return piece.type === 'text' ? piece.value : null;
    return <span class={[piece.properties.className].flat().join(' ')}>{spans(piece.children)}</span>;
  });
}

/** `info` is what follows the opening fence. The code is coloured once it scrolls into view. */
export function CodeBlock({ code, info = '' }: { code: string; info?: string | undefined }) {
  const language = /^[\w+#-]*/.exec(info)?.[0].toLowerCase() ?? '';
  const block = useRef<HTMLPreElement>(null);
  const [coloured, setColoured] = useState<{ code: string; nodes: ComponentChild[] } | undefined>(undefined);

  useEffect(() => {
    if (PLAIN.includes(language) || !block.current) return;
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      // The code can be read without colours, so a failure to load them is not reported.
      const pieces = (await loadHighlighter().catch(() => undefined))?.highlight(language, code);
      if (pieces) setColoured({ code, nodes: spans(pieces) });
    });
    observer.observe(block.current);
    return () => observer.disconnect();
  }, [language, code]);

  return (
    <div class="code-block">
      {info && <p class="facts">{info}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre ref={block} tabIndex={0}>
        <code>{coloured?.code === code ? coloured.nodes : code}</code>
      </pre>
      <CopyButton label="Copy code" text={code} />
    </div>
  );
}
