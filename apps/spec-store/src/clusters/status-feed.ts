import { Injectable } from '@nestjs/common';
import { buckets, type ClusterStatus, type ClusterSummary, type WatchEvent } from '@slipway/contracts';
import { State } from '@slipway/runtime';
import { Alarm } from '../http/alarm';
import { Quotations, type Quoting } from '../redaction/quotations';
import { ClusterRecords, type StoredCluster } from './cluster-records';
import { buildStatus, buildSummary, type ClusterFacts, hasOpenAddons } from './status';

/** The head's removal is not an event. */
const PURGE_CHECK_MS = 100;

/** Clusters' status, as it is now and as it changes. */
@Injectable()
export class StatusFeed {
  constructor(
    private readonly state: State,
    private readonly records: ClusterRecords,
    private readonly quotations: Quotations,
  ) {}

  async summaries(): Promise<ClusterSummary[]> {
    return Promise.all((await this.records.all()).map((cluster) => this.summary(cluster)));
  }

  async summary(cluster: StoredCluster): Promise<ClusterSummary> {
    const facts = await this.factsOf(cluster);
    const addons = hasOpenAddons(facts.plan) ? await this.state.bucket(buckets.addons).read(cluster.uid) : undefined;
    const summary = buildSummary(facts, addons);
    if (!summary.diagnosis && !summary.backups?.failure) return summary;
    return this.quotations.clean(summary, cluster, facts.plan, 'first-line');
  }

  async status(cluster: StoredCluster, quoting: Quoting): Promise<ClusterStatus> {
    const [facts, addons, placement] = await Promise.all([
      this.factsOf(cluster),
      this.state.bucket(buckets.addons).read(cluster.uid),
      this.state.bucket(buckets.placements).read(cluster.uid),
    ]);
    return this.quotations.clean(buildStatus(facts, addons, placement), cluster, facts.plan, quoting);
  }

  /** Yields each new status, and `undefined` when a look found no change. The caller aborts the signal when done. */
  async *follow(uid: string, quoting: Quoting, signal: AbortSignal): AsyncGenerator<WatchEvent | undefined> {
    const alarm = new Alarm(signal);
    await Promise.all([
      this.state.bucket(buckets.specs).watch(uid, alarm.ring, signal),
      this.state.bucket(buckets.plans).watch(uid, alarm.ring, signal),
      this.state.bucket(buckets.addons).watch(uid, alarm.ring, signal),
    ]);

    let last: string | undefined;
    while (!signal.aborted) {
      const cluster = await this.records.find(uid);
      if (!cluster && !(await this.state.bucket(buckets.specs).get(uid))) {
        yield { event: 'deleted' };
        return;
      }
      const status = cluster && (await this.status(cluster, quoting));
      const seen = status ? JSON.stringify(status) : last;
      yield status && seen !== last ? { event: 'status', status } : undefined;
      last = seen;
      await alarm.rest((cluster?.head.value.state ?? 'purging') === 'purging' ? PURGE_CHECK_MS : undefined);
    }
  }

  private async factsOf({ uid, head, ...revision }: StoredCluster): Promise<ClusterFacts> {
    return { uid, head: head.value, ...revision, plan: await this.state.bucket(buckets.plans).read(uid) };
  }
}
