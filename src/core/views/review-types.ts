// What the person reviews. The dashboard's page imports this.
import type { Hunks } from '../../base/diff-lines.js';

export type { DiffLine } from '../../base/diff-lines.js';

export interface FileDiff extends Hunks {
  /** How many lines are folded away. */
  leftOut: number;
}

export interface TimeSpan {
  from: number;
  to: number;
}

export interface ReviewedTurn extends TimeSpan {
  endedAt: number;
  outcome: 'finished' | 'interrupted' | 'failed';
  prompt: string | null;
  lastWords: string | null;
  files: string[];
}

export interface ReviewedFile {
  path: string;
  added: number;
  removed: number;
  sure: boolean;
  buildsOn: string[];
  /** The file's other authors. */
  others: string[];
  /** An undo names the version that was shown. */
  version: string;
}

/** In one checkout. */
export interface AuthorsWork {
  agent: string;
  directory: string;
  version: string;
  files: ReviewedFile[];
  turns: ReviewedTurn[];
}

export interface Review {
  authors: AuthorsWork[];
  /** Of other machines, only the names of files are known. */
  elsewhere: { agent: string; checkout: string; paths: string[] }[];
}

export interface LostLines {
  files: { path: string; diff: FileDiff }[];
  /** How many files are not among them. */
  more: number;
}
