import { useEffect, useRef, useState } from 'preact/hooks';
import { errorText } from '../../src/base/errors.js';
import type { MessagePage } from '../../src/http/types/messages.js';
import { api } from '../data/api.js';
import { goTo, linkTo } from '../data/route.js';
import { clock, day, excerpt, visible } from '../text/format.js';
import { Failure, Icon } from './parts.js';

const TYPING_MS = 150;

function Match({ content, query }: { content: string; query: string }) {
  const words = (query.match(/[^\s"“”]+/g) ?? [query]).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp(`(${words.join('|')})`, 'i');
  const parts = excerpt(content, content.search(pattern)).split(pattern);
  return <span>{parts.map((part, index) => (index % 2 ? <mark>{part}</mark> : part))}</span>;
}

export function Search({ room, onJump }: { room: number; onJump(): void }) {
  const [{ text, before }, setAsked] = useState<{ text: string; before?: number | undefined }>({ text: '' });
  const [found, setFound] = useState<{ query: string; page?: MessagePage; error?: string } | undefined>(undefined);
  const [open, setOpen] = useState(false);
  const box = useRef<HTMLElement>(null);
  const query = text.trim();
  // Enter may come before the results do.
  const [entered, setEntered] = useState(false);

  function jumped(): void {
    setOpen(false);
    onJump();
  }

  useEffect(() => {
    if (!query) setFound(undefined);
    if (!query || !open) return;
    let wanted = true;
    const timer = setTimeout(async () => {
      const result = await api.search(room, query, before).then(
        (page) => ({ page }),
        (error) => ({ error: errorText(error) }),
      );
      if (wanted) setFound({ query, ...result });
    }, TYPING_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [room, query, before, open]);

  useEffect(() => {
    if (!entered || found?.query !== query) return;
    setEntered(false);
    const [only, ...others] = found.page?.messages ?? [];
    if (!only || !open) return;
    if (others.length > 0 || found.page?.warning) return box.current?.querySelector('a')?.focus();
    jumped();
    goTo(linkTo(room, only.id));
  }, [entered, found]);

  useEffect(() => {
    const leave = ({ target }: Event): void => {
      if (target instanceof Node && !box.current?.contains(target)) setOpen(false);
    };
    for (const name of ['pointerdown', 'focusin']) addEventListener(name, leave);
    return () => {
      for (const name of ['pointerdown', 'focusin']) removeEventListener(name, leave);
    };
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    const stops = [...(box.current?.querySelectorAll<HTMLElement>('input, a, button') ?? [])];
    const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
    } else if (event.key === 'Escape') {
      stops[0]?.focus();
      setOpen(false);
    } else if (event.key === 'Enter' && event.target === stops[0]) {
      setOpen(true);
      setEntered(true);
    }
  }

  function older(): void {
    box.current?.querySelector('input')?.focus();
    setAsked({ text, before: found?.page?.messages[0]?.id });
  }

  return (
    <search class="search" ref={box} onKeyDown={onKeyDown}>
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search messages"
        placeholder="Search"
        value={text}
        onFocus={() => setOpen(true)}
        onInput={({ currentTarget }) => {
          setAsked({ text: currentTarget.value });
          setOpen(true);
          setEntered(false);
        }}
      />
      {open && query && found && (
        <section class="results" aria-label="Search results" key={found.page?.messages[0]?.id}>
          <Failure error={found.error ?? found.page?.warning} />
          {found.page?.messages.length === 0 && !found.page.warning && (
            <p class="none">No message matches. Search by words, a "quoted phrase", a #number or a sender.</p>
          )}
          {found.page?.messages.toReversed().map(({ id, sender, timestamp, content }) => (
            <a key={id} href={linkTo(room, id)} onClick={jumped}>
              <span class="byline">
                <strong>{visible(sender)}</strong> {day(timestamp)}, {clock(timestamp)} · #{id}
              </span>{' '}
              <Match content={content} query={found.query} />
            </a>
          ))}
          {found.page?.more && (
            <button type="button" class="button" onClick={older}>
              Older results
            </button>
          )}
        </section>
      )}
    </search>
  );
}
