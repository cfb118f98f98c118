/** The column types that engines spell differently. */
export interface Dialect {
  /** A primary key that the database counts up and never reuses. */
  key: string;
  /** Follows the columns of an INSERT that gives such keys itself. */
  givenKeys: string;
  bytes: string;
  /** The aggregate that makes a JSON array. */
  jsonList: string;
  /** Ends the definition of a table whose rows are small and found by their primary key. */
  compact: string;
}

export interface Migration {
  /** Whether a version from before this migration would misread or damage the store after it. */
  breaking: boolean;
  statements(dialect: Dialect): string[];
}
