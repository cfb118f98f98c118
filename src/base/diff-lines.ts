// A diff as the journal gives it and the dashboard's page shows it, so this imports nothing.

export interface DiffLine {
  kind: 'added' | 'removed' | 'same';
  text: string;
  /** Its number on disk. For a line that is not there, the number of the place where it was. */
  number: number;
  isOnDisk: boolean;
  /** Who wrote it, if that is another change and not committed. For an added line, who has removed it since. */
  other: string | null;
  isProbable: boolean;
}

export interface Hunks {
  hunks: DiffLine[][];
  /** What happened to the file as a whole. */
  file: 'new' | 'deleted' | 'mode' | 'endings' | null;
  /** It is binary, a link, or has no copy. */
  isOpaque: boolean;
}
