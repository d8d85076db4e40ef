import * as z from 'zod';
import { Timestamp } from '../names';

/** Something that happened to a cluster or to a part of it. */
export const TimelineEvent = z.object({
  at: Timestamp,
  /** `cluster`, `machine` or `addon`. */
  kind: z.string(),
  /** The machine's or the add-on's. */
  name: z.string().optional(),
  /** `info`, or `warning` for what may need a person. */
  level: z.string(),
  /** One word, such as `StageChanged` or a trouble's code. */
  reason: z.string(),
  message: z.string(),
  /** The stage that a machine has just entered, or `Gone`. */
  stage: z.string().optional(),
  /** Beside `stage`: the machine's group. */
  group: z.string().optional(),
});
export type TimelineEvent = z.infer<typeof TimelineEvent>;

/** The events of one write. It is never changed. */
export const EventBatch = z.object({ events: z.array(TimelineEvent) });
export type EventBatch = z.infer<typeof EventBatch>;
