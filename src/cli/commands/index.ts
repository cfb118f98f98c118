import type { CommandFactory } from '../command.js';
import { changes } from './changes.js';
import { claim, release } from './claim.js';
import { doctor } from './doctor.js';
import { exportCommand } from './export.js';
import { forget } from './forget.js';
import { importCommand } from './import.js';
import { pin } from './pin.js';
import { restore } from './restore.js';
import { init, rooms } from './rooms.js';
import { search } from './search.js';
import { send } from './send.js';
import { serve } from './serve.js';
import { hook, setup } from './setup.js';
import { status } from './status.js';
import { tail } from './tail.js';
import { task } from './task.js';
import { token } from './token.js';
import { tryCommand } from './try.js';
import { who } from './who.js';
import { commit, diff, undo } from './work.js';

export const COMMANDS: CommandFactory[] = [
  send,
  tail,
  search,
  who,
  status,
  task,
  pin,
  rooms,
  init,
  importCommand,
  exportCommand,
  claim,
  release,
  changes,
  diff,
  commit,
  undo,
  tryCommand,
  restore,
  forget,
  serve,
  token,
  setup,
  doctor,
  hook,
];
