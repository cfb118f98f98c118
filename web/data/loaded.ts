import { useEffect, useState } from 'preact/hooks';
import { reason } from './api.js';

interface Loaded<T> {
  value?: T | undefined;
  error?: string;
}

/** Loads again when `inputs` change, and keeps what it had meanwhile. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setLoaded({ value }),
      (error) => wanted && setLoaded(({ value }) => ({ value, error: reason(error) })),
    );
    return () => {
      wanted = false;
    };
  }, inputs);
  return loaded;
}
