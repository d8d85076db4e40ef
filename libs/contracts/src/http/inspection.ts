import * as z from 'zod';
import { Timestamp } from '../names';
import { TimelineEvent } from '../records/timeline';
import { Trouble } from '../trouble';

const flag = z.stringbool().default(false);

export const MOST_LOG_LINES = 10_000;
/** An event with fewer is the last of what was there to read. */
export const LOG_LINES_PER_EVENT = 1_000;

/** A systemd unit, a static pod's name, `cloud-init` or `journal`. It is never a pattern, an option or a path. */
export const LogUnit = z.string().regex(/^\w[\w:@.\\-]{0,255}$/);

/** The query of `GET /v1/clusters/NAME/machines/MACHINE/logs`. */
export const LogsQuery = z.strictObject({
  /** By default the journal, cloud-init's output and every static pod, merged by time. */
  unit: LogUnit.optional(),
  /** How many of each source's last lines to begin with. */
  tail: z.coerce.number().int().min(0).max(MOST_LOG_LINES).default(500),
  follow: flag,
});
export type LogsQuery = z.infer<typeof LogsQuery>;

export const LogLine = z.object({
  /** By the machine's clock. cloud-init's output has only the time of its last write. */
  at: Timestamp,
  /** The unit, the program or the pod that wrote it. */
  source: z.string(),
  text: z.string(),
});
export type LogLine = z.infer<typeof LogLine>;

/** The last line of a stream that is whole. One that follows has it only once its subject is gone. */
const End = z.object({ event: z.literal('end') });

/** A line of the answer to that. An empty line is a heartbeat. */
export const LogEvent = z.discriminatedUnion('event', [
  /** Comes before any line: what `unit` can name on this machine, beside any other systemd unit. */
  z.object({ event: z.literal('units'), units: z.array(z.string()) }),
  z.object({ event: z.literal('lines'), lines: z.array(LogLine) }),
  /** The agent does not answer. A stream that follows keeps asking and then sends `lines`, and any other ends. */
  z.object({ event: z.literal('trouble'), trouble: Trouble }),
  /** The machine is gone. */
  z.object({ event: z.literal('deleted') }),
  End,
]);
export type LogEvent = z.infer<typeof LogEvent>;

/** The query of `GET /v1/clusters/NAME/events`. */
export const EventsQuery = z.strictObject({ follow: flag });
export type EventsQuery = z.infer<typeof EventsQuery>;

/** A line of the answer to that. The first has all that is kept, oldest first. An empty line is a heartbeat. */
export const TimelineUpdate = z.discriminatedUnion('event', [
  /** An `id` stays the same on a later connection. */
  z.object({ event: z.literal('events'), events: z.array(TimelineEvent.extend({ id: z.string() })) }),
  z.object({ event: z.literal('deleted') }),
  End,
]);
export type TimelineUpdate = z.infer<typeof TimelineUpdate>;

/** A line of `GET /v1/clusters/NAME/support-bundle`. An empty line is a heartbeat. */
export const SupportEvent = z.discriminatedUnion('event', [
  z.object({ event: z.literal('file'), path: z.string(), text: z.string() }),
  /** What could not be collected. The rest still comes. */
  z.object({ event: z.literal('missing'), path: z.string(), reason: z.string() }),
  End,
]);
export type SupportEvent = z.infer<typeof SupportEvent>;
