import { useEffect, useState } from 'preact/hooks';
import { errorText } from '../../src/base/errors.js';
import type { NewMessage, Previewed } from '../../src/http/types/sending.js';
import { api, NoAnswer } from './api.js';

const TYPING_PAUSE_MS = 120;
/** Agents start and stop while the person writes. */
const REFRESH_MS = 2000;

function failed(error: unknown): Previewed {
  return error instanceof NoAnswer
    ? { delivery: ['Cannot tell now who will get it.'], warnings: [] }
    : { delivery: [], warnings: [errorText(error)] };
}

/** What the server says would become of a message. */
export function usePreview(room: number, message: NewMessage | undefined): Previewed | undefined {
  const [preview, setPreview] = useState<Previewed | undefined>(undefined);
  useEffect(() => {
    if (!message) return setPreview(undefined);
    let current = true;
    const ask = async (): Promise<void> => {
      const answer = document.hidden ? undefined : await api.preview(room, message).catch(failed);
      if (!current) return;
      if (answer) setPreview(answer);
      timer = setTimeout(ask, REFRESH_MS);
    };
    let timer = setTimeout(ask, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [room, JSON.stringify(message)]);
  return message && preview;
}
