import type { NewMessage } from '../../src/http/types/sending.js';
import { usePreview } from '../data/preview.js';

interface Props {
  room: number;
  message: NewMessage;
  /** A name that is still being typed is no mistake. */
  completing: boolean;
}

/** Who will get a message, and when. */
export function Preview({ room, message, completing }: Props) {
  const { delivery = [], warnings = [] } = usePreview(room, completing ? undefined : message) ?? {};
  return (
    <>
      {warnings.length > 0 && <strong class="mistake">{warnings.join(' ')} </strong>}
      {delivery.join(' ')}
    </>
  );
}
