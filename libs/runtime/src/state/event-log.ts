import { randomBytes } from 'node:crypto';
import type { EventBatch, TimelineEvent } from '@slipway/contracts';
import type { Log } from '../service/log';
import type { Bucket } from './bucket';

export const BATCHES_KEPT = 300;
const EVENTS_PER_BATCH = 200;
const MESSAGE_CHARACTERS = 1_000;
const TRIM_ONE_IN = 20;

/** Appends to clusters' timelines, without reading them. They are for people: no decision depends on one. */
export class EventLog {
  private lastMs = 0;

  constructor(
    private readonly bucket: Bucket<EventBatch>,
    private readonly log: Log,
  ) {}

  /** Never fails, since what the events tell of has happened. Those that cannot be stored are lost. */
  async append(cluster: string, events: readonly TimelineEvent[], signal: AbortSignal): Promise<void> {
    try {
      for (let first = 0; first < events.length; first += EVENTS_PER_BATCH) {
        // A pass that has lost its lease could write after the cluster's purge.
        signal.throwIfAborted();
        const batch = { events: events.slice(first, first + EVENTS_PER_BATCH).map(clip) };
        await this.bucket.write(this.nextKey(cluster), batch, undefined);
        if (Math.random() * TRIM_ONE_IN < 1) await this.trim(cluster);
      }
    } catch (error) {
      if (!signal.aborted) this.log.warn({ err: error, cluster }, 'cannot add to the timeline');
    }
  }

  async trim(cluster: string): Promise<void> {
    for (const key of (await this.bucket.keys(cluster)).sort().slice(0, -BATCHES_KEPT)) {
      const entry = await this.bucket.get(key);
      if (entry) await this.bucket.remove(entry);
    }
  }

  private nextKey(cluster: string): string {
    this.lastMs = Math.max(this.lastMs + 1, Date.now());
    return `${cluster}.${this.lastMs}-${randomBytes(3).toString('hex')}`;
  }
}

function clip(event: TimelineEvent): TimelineEvent {
  const { message } = event;
  return message.length > MESSAGE_CHARACTERS
    ? { ...event, message: `${message.slice(0, MESSAGE_CHARACTERS)}…` }
    : event;
}
