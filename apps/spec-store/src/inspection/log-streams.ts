import { setTimeout as delay } from 'node:timers/promises';
import { LOG_LINES_PER_EVENT, type LogEvent, type LogLine, type LogsQuery, Refusal } from '@slipway/contracts';
import { type Listed, type LogReader, refusalOnly } from './log-reader';

const LOOK_EVERY_MS = 1_000;
const LOOKS_PER_LISTING = 5;

const unitsOf = ({ sources, units }: Listed): LogEvent => ({ event: 'units', units: [...sources, ...units] });

function* inEvents(lines: readonly LogLine[]): Generator<LogEvent> {
  for (let first = 0; first < lines.length; first += LOG_LINES_PER_EVENT) {
    yield { event: 'lines', lines: lines.slice(first, first + LOG_LINES_PER_EVENT) };
  }
}

export async function* readLogs(
  reader: LogReader,
  { unit, tail }: LogsQuery,
  listed: Listed,
): AsyncGenerator<LogEvent> {
  yield unitsOf(listed);
  const found = await reader.read(unit === undefined ? listed.sources : [unit], tail).catch(refusalOnly);
  if (found instanceof Refusal) yield { event: 'trouble', trouble: found.trouble };
  else yield* [...inEvents(found), { event: 'end' } as const];
}

/** It outlasts a silent agent, also one that has yet to start, and ends with the machine. */
export async function* followLogs(
  reader: LogReader,
  { unit, tail }: LogsQuery,
  isGone: () => Promise<boolean>,
  signal: AbortSignal,
): AsyncGenerator<LogEvent | undefined> {
  let listed: Listed | undefined;
  for (let looks = 0, wasHeard = true; !signal.aborted; looks++) {
    try {
      const isFirst = listed === undefined;
      if (!listed || looks % LOOKS_PER_LISTING === 0) listed = await reader.list();
      if (isFirst) yield unitsOf(listed);
      const lines = await reader.read(unit === undefined ? listed.sources : [unit], tail);
      yield* inEvents(lines);
      if (lines.length === 0) yield wasHeard ? undefined : { event: 'lines', lines };
      wasHeard = true;
    } catch (error) {
      const { trouble } = refusalOnly(error);
      if (await isGone()) return yield* [{ event: 'deleted' }, { event: 'end' }] as const;
      yield wasHeard ? { event: 'trouble', trouble } : undefined;
      wasHeard = false;
    }
    await delay(LOOK_EVERY_MS, undefined, { signal }).catch(() => undefined);
  }
}
