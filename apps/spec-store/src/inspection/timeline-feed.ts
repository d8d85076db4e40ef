import { Injectable } from '@nestjs/common';
import { buckets, type TimelineEvent, type TimelineUpdate } from '@slipway/contracts';
import { State } from '@slipway/runtime';
import { ClusterRecords } from '../clusters/cluster-records';
import { Alarm } from '../http/alarm';
import { Quotations } from '../redaction/quotations';

const SOURCES = [buckets.events, buckets.addonEvents];

/** A cluster's events, from rollout and addon-deployer together. */
@Injectable()
export class TimelineFeed {
  constructor(
    private readonly state: State,
    private readonly records: ClusterRecords,
    private readonly quotations: Quotations,
  ) {}

  /** Oldest first. `seen` has the keys of batches to leave out, and is brought up to date. */
  async read(uid: string, seen = new Set<string>()): Promise<(TimelineEvent & { id: string })[]> {
    const listed = await Promise.all(
      SOURCES.map(async (source) => {
        const bucket = this.state.bucket(source);
        return (await bucket.keys(uid)).sort().map((key) => ({ bucket, key }));
      }),
    );
    const fresh = listed.flat().filter(({ key }) => !seen.has(key));
    seen.clear();
    for (const { key } of listed.flat()) seen.add(key);
    const batches = fresh.map(async ({ bucket, key }) => {
      const { events = [] } = (await bucket.read(key)) ?? {};
      return events.map((event, index) => ({ ...event, id: `${key.slice(uid.length + 1)}-${index}` }));
    });
    const events = (await Promise.all(batches)).flat().sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const cluster = events.length > 0 && (await this.records.find(uid));
    if (!cluster) return [];
    return this.quotations.clean(events, cluster, await this.state.bucket(buckets.plans).read(uid), 'first-line');
  }

  async *stream(uid: string, follow: boolean, signal: AbortSignal): AsyncGenerator<TimelineUpdate | undefined> {
    const [alarm, seen] = [new Alarm(signal), new Set<string>()];
    const watched = follow ? SOURCES : [];
    await Promise.all(watched.map((source) => this.state.bucket(source).watch(`${uid}.>`, alarm.ring, signal)));
    yield { event: 'events', events: await this.read(uid, seen) };
    if (!follow) yield { event: 'end' };
    while (follow && !signal.aborted) {
      await alarm.rest();
      const events = await this.read(uid, seen);
      yield events.length > 0 ? { event: 'events', events } : undefined;
      if (await this.state.bucket(buckets.specs).get(uid)) continue;
      yield { event: 'deleted' };
      return;
    }
  }
}
