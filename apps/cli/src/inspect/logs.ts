import {
  LOG_LINES_PER_EVENT,
  type LogEvent,
  type LogLine,
  LogsQuery,
  LogUnit,
  MOST_LOG_LINES,
  type Trouble,
} from '@slipway/contracts';
import type { OutputOptions } from '../commands/options';
import { Failure, UsageError } from '../failure';
import { type Client, connect } from '../server/client';
import { keepFollowing } from '../server/reconnect';
import { cutShort } from '../server/server-failure';
import { jsonLine, printLines, printNote } from '../terminal/output';
import { oneLine, printable } from '../terminal/printable';
import { ReplayFilter } from './replay-filter';

export interface LogsOptions extends OutputOptions {
  readonly unit?: string;
  readonly follow?: boolean;
  readonly tail?: string;
}

/** After an outage, at least this many lines of each source are asked for, whatever the tail. */
const CATCH_UP_LINES = 500;
/** A stream that follows does not say where its old lines end. */
const QUIET_NOTE_MS = 2_000;

export async function logs(name: string, machine: string, options: LogsOptions): Promise<void> {
  const query = queryOf(options);
  const client = await connect();
  const format = options.output === 'json' ? jsonLine : formatLine;
  const events = query.follow ? followLogs(client, name, machine, query) : client.readLogs(name, machine, query);
  /** What to say if no line comes. */
  let silence: string | undefined;
  let mayBeSilent = query.tail > 0;
  const noteSilence = () => {
    if (mayBeSilent && silence !== undefined) printNote(silence);
    mayBeSilent = false;
  };

  for await (const event of events) {
    switch (event.event) {
      case 'units':
        silence = describeSilence(machine, query.unit, event.units);
        if (query.follow) setTimeout(noteSilence, QUIET_NOTE_MS).unref();
        break;
      case 'lines':
        if (event.lines.length > 0) mayBeSilent = false;
        if (!(await printLines(event.lines.map(format)))) return;
        break;
      case 'trouble':
        if (!query.follow) throw new Failure(describeTrouble(event.trouble));
        mayBeSilent = false;
        printNote(describeTrouble(event.trouble));
        break;
      case 'deleted':
        printNote(`Machine ${machine} is gone.`);
        return;
      case 'end':
        noteSilence();
        return;
    }
  }
  throw cutShort(client.server, 'lines may be missing');
}

async function* followLogs(client: Client, name: string, machine: string, query: LogsQuery): AsyncGenerator<LogEvent> {
  const depth = Math.max(query.tail, CATCH_UP_LINES);
  const filter = new ReplayFilter(query.tail, depth);
  /** The new lines of a replay so far. Fewer than `depth` prove that no source wrote more than was asked for. */
  let caughtUp: number | undefined;
  const open = (again: boolean) => {
    if (again) filter.expectReplay();
    caughtUp = again ? 0 : undefined;
    return client.readLogs(name, machine, again ? { ...query, tail: depth } : query);
  };
  for await (const event of keepFollowing(client.server, open)) {
    if (event.event !== 'lines') {
      yield event;
      continue;
    }
    const lines = filter.pass(event.lines);
    if (caughtUp !== undefined) caughtUp += lines.length;
    const mayHaveGap = (caughtUp ?? 0) >= depth;
    if (mayHaveGap)
      printNote(`Lines may be missing: only each source's last ${depth} were read. Raise --tail for more.`);
    if (mayHaveGap || event.lines.length < LOG_LINES_PER_EVENT) caughtUp = undefined;
    yield { ...event, lines };
  }
}

function queryOf({ unit, tail, follow = false }: LogsOptions): LogsQuery {
  if (tail !== undefined && !(/^\d+$/.test(tail) && Number(tail) <= MOST_LOG_LINES)) {
    throw new UsageError(`--tail cannot be ${JSON.stringify(tail)}. Give a whole number from 0 to ${MOST_LOG_LINES}.`);
  }
  if (!LogUnit.optional().safeParse(unit).success) {
    const fix = 'Name one systemd unit or static pod, or cloud-init, or journal, with no pattern or path.';
    throw new UsageError(`--unit cannot be ${JSON.stringify(unit)}. ${fix}`);
  }
  return { ...LogsQuery.parse({ unit, tail }), follow };
}

/** Each line of a long message has the prefix, so that none can pass for another source's. */
function formatLine({ at, source, text }: LogLine): string {
  const prefix = `${new Date(at).toISOString()} ${oneLine(source)}:`;
  const parts = printable(text).replace(/\n$/, '').split('\n');
  return parts.map((part) => `${prefix} ${part}`).join('\n');
}

const describeTrouble = ({ message, fix }: Trouble) => oneLine(`${message} ${fix}`);

function describeSilence(machine: string, unit: string | undefined, units: readonly string[]): string {
  if (unit === undefined) return `Machine ${machine} has no log lines.`;
  return oneLine(`Machine ${machine} has no lines of ${unit}. --unit takes a systemd unit, or: ${units.join(', ')}.`);
}
