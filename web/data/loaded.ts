import { useEffect, useState } from 'preact/hooks';
import { errorText } from '../../src/base/errors.js';
import { NoAnswer } from './api.js';

interface Loaded<T> {
  value?: T | undefined;
  error?: string;
}

const RETRY_MS = 2000;

/** Loads again when `inputs` change or the server did not answer, and keeps what it had meanwhile. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let wanted = true;
    async function attempt(): Promise<void> {
      try {
        const value = await load();
        if (wanted) setLoaded({ value });
      } catch (error) {
        if (wanted) setLoaded(({ value }) => ({ value, error: errorText(error) }));
        if (error instanceof NoAnswer) setTimeout(() => wanted && attempt(), RETRY_MS);
      }
    }
    void attempt();
    return () => {
      wanted = false;
    };
  }, inputs);
  return loaded;
}
