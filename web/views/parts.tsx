import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { HUMAN } from '../../src/base/person.js';
import { visible } from '../text/format.js';

const ICONS = {
  inbox: 'M3 13h5l2 3h4l2-3h5M3 13l3-8h12l3 8v6H3z',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm5 12 5 5',
  reply: 'M9 5 4 10l5 5M4 10h10a6 6 0 0 1 6 6v3',
  check: 'm5 13 4 4L19 7',
  clock: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 4v5l3 2',
  close: 'M6 6l12 12M18 6 6 18',
  pin: 'M12 16v6M8 3h8l-1 7 3 3v3H6v-3l3-3z',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  code: 'm8 7-5 5 5 5m8-10 5 5-5 5',
  unfold: 'm6 9 6 6 6-6',
  down: 'M12 5v14m-6-6 6 6 6-6',
  branch: 'M6 3v12m0 0a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM18 9a3 3 0 1 0 0-6 3 3 0 0 0 0 6zm0 0a9 9 0 0 1-9 9',
};

export function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export function Avatar({ name }: { name: string }) {
  const letters = [...name];
  // The factor gives each of the first seven names that are handed out a colour of its own.
  const hue = letters.reduce((sum, letter) => (sum * 38 + (letter.codePointAt(0) ?? 0)) % 9973, 0) % 8;
  return <span class={`avatar hue-${name === HUMAN ? 'human' : hue}`} aria-hidden="true" data-letter={letters[0]} />;
}

export function Failure({ error }: { error: string | undefined }) {
  return error ? (
    <p class="failure" role="alert">
      {error}
    </p>
  ) : null;
}

export function Filter({ label, value, onChange }: { label: string; value: string; onChange(value: string): void }) {
  return (
    <input
      type="search"
      class="field filter"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

export function Paths({ paths, most = 6 }: { paths: string[]; most?: number }) {
  const [all, setAll] = useState(false);
  return (
    <span class="paths">
      {(all ? paths : paths.slice(0, most)).map((path) => (
        <code key={path}>{visible(path)}</code>
      ))}
      {paths.length > most && (
        <button type="button" class="link" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `and ${paths.length - most} more`}
        </button>
      )}
    </span>
  );
}

/** One line, until it is pressed. */
export function Clipped({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  return (
    <button type="button" class={whole ? 'bare' : 'bare clip'} aria-expanded={whole} onClick={() => setWhole(!whole)}>
      {visible(text)}
    </button>
  );
}

export function Blank({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="blank">
      <img src="icon.svg" alt="" width="44" height="44" />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function HowToConnect({ title }: { title: string }) {
  return (
    <Blank title={title}>
      <p>To connect your coding agents, run:</p>
      <pre>agent-messaging setup</pre>
      <p>Then start an agent in a project. It appears here as soon as it joins.</p>
    </Blank>
  );
}
