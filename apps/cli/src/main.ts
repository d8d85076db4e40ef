import { CommanderError } from 'commander';
import { buildProgram } from './commands/program';
import { Failure } from './failure';
import { printNote, watchOutputErrors } from './terminal/output';
import { VERSION } from './version';

function report(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Failure) {
    printNote(error.message);
    return error.exitCode;
  }
  printNote('Slipway hit a fault of its own. Please report it, with the lines below.');
  printNote(error instanceof Error ? (error.stack ?? error.message) : String(error));
  return 1;
}

watchOutputErrors();
// No top-level await: this file is also built as a script, for start.ts.
buildProgram(VERSION)
  .parseAsync()
  .catch((error: unknown) => (process.exitCode = report(error)));
