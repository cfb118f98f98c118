/** An error written for whoever made the request: it names the cause and the fix. */
export class Refusal extends Error {}

/** A request that is wrong in itself, whatever the store holds. */
export class BadInput extends Refusal {}

/** The store cannot be used, so there is no point in asking it anything else for this request. */
export class StoreFailure extends Refusal {}

/** Some of what was stored cannot be read. Other parts may still be. */
export class StoreDamage extends StoreFailure {}

export function errorCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What to show for any error that reaches a boundary. */
export function explain(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  return `Unexpected error in agent-messaging: ${errorText(error)}. Try again, and report it if it stays.`;
}
