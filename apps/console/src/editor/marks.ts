import type { Text } from '@codemirror/state';

/** From the problem's column to the end of its line, or all of the line where that would be nothing. */
export function rangeOf(text: Text, { line = 1, column = 1 }: { line?: number; column?: number }) {
  const { from, to } = text.line(Math.min(Math.max(1, line), text.lines));
  const start = from + Math.max(0, column - 1);
  return { from: start < to ? start : from, to };
}
