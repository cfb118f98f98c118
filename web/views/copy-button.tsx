import { useEffect, useState } from 'preact/hooks';
import { Icon } from './parts.js';

const SHOWN_MS = 2000;

export function CopyButton({ label, text }: { label: string; text: string }) {
  const [outcome, setOutcome] = useState<'copied' | 'refused' | undefined>(undefined);
  useEffect(() => {
    if (outcome !== 'copied') return;
    const timer = setTimeout(() => setOutcome(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('copied');
    } catch {
      setOutcome('refused');
    }
  }

  return (
    <span class="copy">
      <button
        type="button"
        class="icon-button"
        aria-label={label}
        title="Copy"
        onClick={copy}
        onBlur={() => setOutcome(undefined)}
      >
        <Icon name={outcome === 'copied' ? 'check' : 'copy'} />
      </button>
      {outcome && (
        <span class="copy-outcome" role="alert">
          {outcome === 'copied' ? 'Copied' : 'The browser refused to copy'}
        </span>
      )}
    </span>
  );
}
