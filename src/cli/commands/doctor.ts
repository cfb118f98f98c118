import { visible } from '../../base/text.js';
import type { Check } from '../../setup/doctor/clients.js';
import { diagnose } from '../../setup/doctor/index.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { print, printJson } from '../terminal.js';

/** A fix that the next check shares is given once, after that one. */
function describe({ name, status, detail, fix }: Check, next: Check | undefined): string[] {
  const label = status === 'fail' ? 'FAIL' : status;
  const lines = [`${label.padEnd(4)}  ${name}: ${detail}`, ...(fix && fix !== next?.fix ? [`      ${fix}`] : [])];
  return lines.map(visible);
}

export const doctor: CommandFactory = (context) =>
  command('doctor', 'check the store, the room and the clients, and say how to mend what fails', [
    'agent-messaging doctor',
    'agent-messaging doctor --project ~/shop --json',
  ])
    .option('--json', 'a JSON array of checks')
    .action(async (options: RoomOptions & { json?: boolean }) => {
      const checks = await diagnose(context(), () => placeOf(context(), options));
      const failed = checks.filter(({ status }) => status === 'fail').length;
      if (failed > 0) process.exitCode = 1;
      if (options.json) return printJson(checks);
      print(
        ...checks.flatMap((check, index) => describe(check, checks[index + 1])),
        failed > 0 ? `${failed} check(s) failed.` : 'No check failed.',
      );
    });
