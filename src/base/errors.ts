export type RefusalCode =
  | 'bad-input'
  | 'bad-file'
  | 'not-found'
  | 'not-allowed'
  | 'conflict'
  | 'limit'
  | 'unavailable'
  | 'declined'
  | 'no-answer'
  | 'store-unavailable'
  | 'store-damaged';

interface RefusalOptions extends ErrorOptions {
  /** The argument at fault. The problem starts with this word, which a front end may spell its own way. */
  argument?: string;
}

/** A front end's names for arguments, by the names that the rules use. */
export type Spelling = Readonly<Record<string, string>>;

/** An error written for whoever made the request: it names the problem and the fix. */
export class Refusal extends Error {
  readonly code: RefusalCode;
  readonly argument: string | undefined;
  readonly problem: string;
  /** Empty when the problem says it all. */
  readonly fix: string;

  constructor(code: RefusalCode, problem: string, fix: string, options: RefusalOptions = {}) {
    super(fix ? `${problem} ${fix}` : problem, options);
    this.code = code;
    this.argument = options.argument;
    this.problem = problem;
    this.fix = fix;
  }
}

/** A request that is wrong in itself, whatever the store holds. */
export class BadInput extends Refusal {
  constructor(problem: string, fix: string, options?: RefusalOptions) {
    super('bad-input', problem, fix, options);
  }
}

/** The store cannot be used, so there is no point in asking it anything else for this request. */
export class StoreFailure extends Refusal {
  constructor(problem: string, fix: string, options?: ErrorOptions) {
    super('store-unavailable', problem, fix, options);
  }
}

/** The database does not answer at all, so a read would fail as a write has, and take as long. */
export class StoreUnreachable extends StoreFailure {}

/** Some of what was stored cannot be read. Other parts may still be. */
export class StoreDamage extends StoreFailure {
  override readonly code = 'store-damaged';
}

/** Undefined if it throws. For work whose failure needs no explanation. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** The code that Node or a driver gave an error. */
export function errorCode(error: unknown): unknown {
  return error instanceof Error && !(error instanceof Refusal) && 'code' in error ? error.code : undefined;
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What to show for any error that reaches a boundary. */
export function explain(error: unknown, spelling: Spelling = {}): string {
  if (!(error instanceof Refusal))
    return `Unexpected error in agent-messaging: ${errorText(error)}. Try again, and report it if it stays.`;
  const { argument = '', message } = error;
  return (spelling[argument] ?? argument) + message.slice(argument.length);
}
