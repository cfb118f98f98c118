import { useRef, useState } from 'preact/hooks';
import { errorText } from '../../src/base/errors.js';

interface Action {
  busy: boolean;
  error: string | undefined;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** A request that the person starts: one at a time, with its failure kept to show. */
export function useAction(): Action {
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: errorText(error) });
    }
    running.current = false;
  }
  return { busy: state.busy, error: state.error, run };
}
