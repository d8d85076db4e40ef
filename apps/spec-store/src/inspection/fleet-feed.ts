import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { buckets, type ClusterSummary, type FleetEvent } from '@slipway/contracts';
import { State } from '@slipway/runtime';
import { ClusterRecords } from '../clusters/cluster-records';
import { StatusFeed } from '../clusters/status-feed';
import { Alarm } from '../http/alarm';

/** A busy fleet's writes gather for this long. */
const GATHER_MS = 300;
/** The head's removal is not an event. */
const PURGE_CHECK_MS = 1_000;

/** Every cluster's summary, and then those that change. A quiet fleet costs no reads. */
@Injectable()
export class FleetFeed {
  constructor(
    private readonly state: State,
    private readonly records: ClusterRecords,
    private readonly status: StatusFeed,
  ) {}

  async *follow(isShown: (name: string) => boolean, signal: AbortSignal): AsyncGenerator<FleetEvent | undefined> {
    const [alarm, written] = [new Alarm(signal), new Set<string | undefined>()];
    const note = (uid?: string) => {
      written.add(uid);
      alarm.ring();
    };
    const sources = [buckets.specs, buckets.plans, buckets.addons];
    await Promise.all(sources.map((source) => this.state.bucket<unknown>(source).watch('>', note, signal)));

    const first = (await this.status.summaries()).filter(({ name }) => isShown(name));
    const sent = new Map(first.map((summary) => [summary.uid, summary]));
    yield { event: 'clusters', clusters: first };

    while (!signal.aborted) {
      const leaving = [...sent.values()].flatMap(({ uid, deleting }) => (deleting ? [uid] : []));
      await alarm.rest(leaving.length > 0 ? PURGE_CHECK_MS : undefined);
      // Writes may have been missed. The client's next connection starts afresh.
      if (written.has(undefined)) return;
      const due = [...new Set([...written, ...leaving])].filter((uid) => uid !== undefined);
      written.clear();
      const found = await Promise.all(due.map((uid) => this.read(uid, isShown)));
      const deleted = due.filter((uid, index) => !found[index] && sent.delete(uid));
      const clusters = found
        .filter((summary) => summary !== undefined)
        .filter((summary) => JSON.stringify(summary) !== JSON.stringify(sent.get(summary.uid)));
      for (const summary of clusters) sent.set(summary.uid, summary);
      yield clusters.length + deleted.length > 0 ? { event: 'changes', clusters, deleted } : undefined;
      await delay(GATHER_MS);
    }
  }

  private async read(uid: string, isShown: (name: string) => boolean): Promise<ClusterSummary | undefined> {
    const cluster = await this.records.find(uid);
    return cluster && isShown(cluster.head.value.name) ? this.status.summary(cluster) : undefined;
  }
}
