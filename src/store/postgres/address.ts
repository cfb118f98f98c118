/** Why an address cannot be used, without repeating it: it may hold a password. */
export function addressProblem(url: string): string | undefined {
  if (/^postgres(ql)?:\/\//.test(url) && URL.canParse(url) && !/@/.test(new URL(url).pathname + new URL(url).hash))
    return undefined;
  return 'must look like postgres://user:password@host:5432/database, with special characters in the password percent-encoded';
}

/** What may be shown of an address. */
export function describeAddress(url: string): string {
  if (addressProblem(url)) return 'an address that is not valid';
  const { host, pathname } = new URL(url);
  return `postgres://${host}${pathname}`;
}
