/** One line of `doctor`'s report. Only `fail` makes it exit with 1. */
export interface Check {
  name: string;
  status: 'ok' | 'skip' | 'warn' | 'fail';
  detail: string;
  /** How to mend it. Every warning and failure has one. */
  fix?: string;
}
