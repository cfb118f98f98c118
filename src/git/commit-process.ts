import { existsSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/errors.js';
import { namesIn, peek } from '../base/files.js';
import { findCheckout } from './checkout.js';

/** A plain commit holds no lock while its hooks run. Only Linux shows cheaply where a process works. */
function isCommitIn(pid: string, top: string): boolean {
  if (!/^\d+$/.test(pid) || attempt(() => readlinkSync(`/proc/${pid}/cwd`)) !== top) return false;
  const [program = '', ...args] = (peek(`/proc/${pid}/cmdline`) ?? '').split('\0');
  return /(^|\/)git$/.test(program) && args.includes('commit');
}

/** Whether someone is in the middle of a commit, whose hooks may have set other changes aside. */
export function isCommitRunning(top: string): boolean {
  const gitDir = findCheckout(top)?.gitDir;
  if (gitDir && existsSync(join(gitDir, 'lint-staged_unstaged.patch'))) return true;
  return namesIn('/proc').some((pid) => isCommitIn(pid, top));
}
