import * as z from 'zod';
import { MachineName, Timestamp } from '../names';

/** What a machine said when it could not get as far as a report. Only the machine vouches for it. */
export const DistressCall = z.object({
  at: Timestamp,
  code: z.string(),
  message: z.string(),
  /** Negative for a clock that is behind Slipway's. */
  clockAheadSeconds: z.int(),
});
export type DistressCall = z.infer<typeof DistressCall>;

/** The last call of each of a cluster's machines. */
export const Distress = z.object({ machines: z.record(MachineName, DistressCall) });
export type Distress = z.infer<typeof Distress>;
