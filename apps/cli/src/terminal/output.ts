import { printable, printableJson } from './printable';

export type OutputFormat = 'text' | 'json';

/** A command's one result, on standard output. */
export function printResult(format: OutputFormat, value: unknown, text: string): void {
  process.stdout.write(`${format === 'json' ? printableJson(value) : printable(text)}\n`);
}

/** With no items, the text form leaves standard output empty, as kubectl does. */
export function printList(format: OutputFormat, items: readonly unknown[], lines: string[], whenEmpty: string): void {
  if (format === 'text' && items.length === 0) printNote(whenEmpty);
  else printResult(format, items, lines.join('\n'));
}

/** A part of a result that keeps coming. It waits for a slow reader, and gives false once there is none. */
export function printLines(lines: readonly string[]): Promise<boolean> {
  if (lines.length === 0) return Promise.resolve(true);
  const text = lines.map((line) => `${printable(line)}\n`).join('');
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}

export const jsonLine = (value: unknown) => printableJson(value, 0);

/** Progress and errors, on standard error. */
export function printNote(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** A reader that leaves early does not end the command, so that the exit status still tells how it went. */
export function watchOutputErrors(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    printNote(`Cannot write to standard output: ${error.message}. Send it somewhere else.`);
    process.exitCode = 1;
  });
}
