/** Why an address cannot be used, without repeating it: it may hold a password. */
export function addressProblem(url: string): string | undefined {
  if (/^postgres(ql)?:\/\//.test(url) && URL.canParse(url)) {
    // These are the traces of a password that was cut in two, and part of it would be shown as the host or the path.
    const { username, pathname, search, hash } = new URL(url);
    if (!/[@&=]/.test(pathname + hash) && (username !== '' || !/^\?[^=]*@/.test(search))) return undefined;
  }
  return 'must look like postgres://user:password@host:5432/database, with special characters in the password percent-encoded';
}

/** What may be shown of an address. */
export function describeAddress(url: string): string {
  if (addressProblem(url)) return 'an address that is not valid';
  const { host, pathname } = new URL(url);
  return `postgres://${host}${pathname}`;
}
