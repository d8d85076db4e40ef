import { InvalidArgumentError, Option } from 'commander';
import type { OutputFormat } from '../terminal/output';

export interface OutputOptions {
  readonly output: OutputFormat;
}

export interface FileOptions {
  readonly file: readonly string[];
}

export interface TimeoutOptions {
  readonly timeout: string;
}

export const CLUSTER = ['<cluster>', "the cluster's name"] as const;
export const MACHINE = ['<machine>', "the machine's name, as `get machines` lists it"] as const;

export const WAIT = ['--wait', 'show progress, and exit 0 only when the cluster is Ready'] as const;
export const YES_TO_PLAN = [
  '-y, --yes',
  'do not ask before replacing or deleting machines, or pruning objects',
] as const;
export const YES_TO_NAME = ['-y, --yes', "do not ask for the cluster's name"] as const;

export function outputOption(): Option {
  return new Option('-o, --output <format>', 'how to print the result').choices(['text', 'json']).default('text');
}

export function fileOption(): Option {
  return new Option('-f, --file <path>', 'a spec file, a directory of them, or - for standard input; may be repeated')
    .argParser((path: string, earlier: string[] | undefined) => [...(earlier ?? []), nonEmpty(path)])
    .makeOptionMandatory();
}

export function timeoutOption(): Option {
  return new Option('--timeout <duration>', 'how long to wait, such as 90s or 1h').default('30m');
}

/** For a command that waits only when asked to. */
export function waitTimeoutOption(): Option {
  return timeoutOption().implies({ wait: true });
}

/** An unset shell variable gives an empty path, which would otherwise mean the current directory. */
export function nonEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It must not be empty.');
  return value;
}

export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  slipway ${command}`).join('\n')}`;
}
