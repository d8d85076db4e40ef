import type { LogEvent, LogLine, Trouble } from '@slipway/contracts';

export const MOST_LINES = 3_000;

export interface LogBuffer {
  readonly units: readonly string[];
  readonly lines: readonly (LogLine & { readonly number: number })[];
  /** Stands until the agent answers again. */
  readonly trouble?: Trouble;
}

const EMPTY: LogBuffer = { units: [], lines: [] };

export function reduceLogs(buffer: LogBuffer = EMPTY, line: LogEvent): LogBuffer {
  switch (line.event) {
    case 'units':
      return { lines: buffer.lines, units: line.units };
    case 'trouble':
      return { ...buffer, trouble: line.trouble };
    case 'deleted':
      return { ...buffer, trouble: { code: 'NotFound', message: 'This machine is gone.', fix: '' } };
    case 'lines': {
      const next = (buffer.lines.at(-1)?.number ?? 0) + 1;
      const added = line.lines.map((one, index) => ({ ...one, number: next + index }));
      return { units: buffer.units, lines: [...buffer.lines, ...added].slice(-MOST_LINES) };
    }
    default:
      return buffer;
  }
}
