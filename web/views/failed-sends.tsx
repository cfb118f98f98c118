import { dismissFailure, useFailuresElsewhere } from '../data/sending.js';
import { firstLine } from '../text/format.js';
import { Icon } from './parts.js';

/** Sends that failed in a room or on a card that is no longer shown. */
export function FailedSends() {
  return (
    <>
      {useFailuresElsewhere().map(({ draft, content, error, link }) => (
        <div key={draft} class="failure failed-send" role="alert">
          <div>
            <p class="clip">
              <strong>Sending failed:</strong> {firstLine(content)}
            </p>
            <p>
              {error} <a href={link}>Go back to the draft</a>
            </p>
          </div>
          <button
            type="button"
            class="icon-button"
            aria-label="Hide this failure"
            onClick={() => dismissFailure(draft)}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
    </>
  );
}
