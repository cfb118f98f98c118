import { someNames } from '../base/text.js';
import type { OpenQuestion } from '../core/views/questions.js';

const MOST_QUESTIONS = 20;

/** Who is waiting on whom, and with `me`, the open questions that this agent asked or was asked. */
export function describeQuestions(questions: OpenQuestion[], me?: string): string[] {
  const line = ({ id, asker, asked, excerpt, waiting }: OpenQuestion): string =>
    `- #${id} ${asker} ${waiting ? 'is waiting on' : 'asked'} ${someNames(asked, 5) || 'the room'}: ${excerpt}`;
  const isMine = ({ asker, asked }: OpenQuestion): boolean => me !== undefined && (asker === me || asked.includes(me));
  const section = (title: string, list: OpenQuestion[]): string[] => {
    const older = list.length - MOST_QUESTIONS;
    return list.length > 0
      ? [title, ...(older > 0 ? [`- ${older} older ones`] : []), ...list.slice(-MOST_QUESTIONS).map(line)]
      : [];
  };
  return [
    ...section('Your open questions:', questions.filter(isMine)),
    ...section(
      me ? "Others' open questions:" : 'Open questions:',
      questions.filter((question) => !isMine(question)),
    ),
  ];
}
